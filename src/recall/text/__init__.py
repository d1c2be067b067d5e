"""Words, dates and encodings: one reading for notes and queries alike."""
