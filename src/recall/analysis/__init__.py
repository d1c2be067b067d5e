"""Words, languages and dates: one reading for notes and queries alike."""
