"""One module per family of commands. A command parses, calls the engine and prints."""
