"""What any program needs: files, processes, encodings, escaping and masking."""
