"""From findings to proposals, one for each cause: by statistics, and by a hosted model."""
