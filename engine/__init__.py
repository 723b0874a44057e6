"""Everything that decides. Pages and commands only call in here and display the result."""
