"""Chooses the sentences to show of each hit."""
