"""Finds the stretch of a note that best answers a question."""
