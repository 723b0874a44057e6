"""Engine runs: screen, investigate, update the board and the Agent Overview."""
