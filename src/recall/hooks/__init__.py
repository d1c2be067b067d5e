"""What recall does on an agent's hook events."""
