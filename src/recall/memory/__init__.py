"""The memory folder: import, remember, forget and the briefing."""
