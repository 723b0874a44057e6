"""One module for each family of failures."""
