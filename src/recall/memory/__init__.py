"""All that writes notes, and what agents get back: import, remember, forget, the briefing and the hooks."""
