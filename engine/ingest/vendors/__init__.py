"""One reader for each vendor's records, which it turns into spans."""
