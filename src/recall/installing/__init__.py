"""Registers recall with an agent, and takes it out again."""
