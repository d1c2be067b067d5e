"""Notes as memory: which are current, which have faded, and what they are about."""
