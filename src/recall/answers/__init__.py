"""What is made of a search's best windows: a quoted answer, or a pack of passages for an agent."""
