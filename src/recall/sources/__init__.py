"""Which files there are, and their text."""
