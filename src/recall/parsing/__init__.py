"""Markdown becomes a note: its frontmatter, dates, status, links and passages."""
