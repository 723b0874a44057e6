"""From findings to proposals: one for each cause."""
