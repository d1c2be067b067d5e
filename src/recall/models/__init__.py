"""Texts become vectors or scores. Nothing here knows notes."""
