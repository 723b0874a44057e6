"""The Issue Board: what runs add to it, what people do to it, and what that teaches."""
