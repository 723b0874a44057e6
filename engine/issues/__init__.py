"""The Issue Board: what runs add to it, and what people do to it."""
