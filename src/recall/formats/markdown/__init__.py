"""A markdown file becomes a note."""
