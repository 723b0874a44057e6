"""The judge that needs no key: it turns conversations into short statements, and reads the likeliest."""
