"""Finding suspect conversations: the agent profile, the detectors, rules and the hosted screeners."""
