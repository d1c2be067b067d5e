"""Opens the index, keeps it in step with the files, and reports on it."""
