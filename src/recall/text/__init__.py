"""Words, sentences, languages and dates, read alike in notes and queries."""
