"""From spans in any order to conversations. Pure functions: nothing here reads a file or a project."""
