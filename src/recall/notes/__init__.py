"""A file becomes a note. Nothing here knows SQL."""
