"""The attribute names that OpenTelemetry instrumentations put on their spans."""
