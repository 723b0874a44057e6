"""The parts of the Issue Board, the issue page and the Agent Overview page."""
