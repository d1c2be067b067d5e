"""Brings the index up to date: what changed, its keywords, then its vectors."""
