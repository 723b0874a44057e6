"""Finding suspect conversations with no model call: the agent profile, the detectors and rules."""
