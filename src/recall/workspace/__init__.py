"""The index on disk: getting a usable one, and saying what state it is in."""
