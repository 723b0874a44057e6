"""The judge that needs no key: it tells conversations as short statements, and reads the likeliest."""
