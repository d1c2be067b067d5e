"""Entities, and the notes around them."""
