"""Each route ranks passages in its own way."""
