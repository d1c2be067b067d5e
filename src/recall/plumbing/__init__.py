"""What any program needs: encodings, globs, locks, its own folders, safe output."""
