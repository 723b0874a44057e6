"""The order of work: a run's stages, and what follows an import."""
