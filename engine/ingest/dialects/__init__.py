"""The ways in which SDKs write messages. Each is parsed here, whichever vendor carries it."""
