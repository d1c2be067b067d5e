"""The coding agents and chat services: their transcripts, settings and installation."""
