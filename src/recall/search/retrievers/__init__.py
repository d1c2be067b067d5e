"""Each retriever ranks passages in its own way."""
