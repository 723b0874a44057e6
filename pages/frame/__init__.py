"""What surrounds every page: the theme, the sidebar and the last word on errors."""
