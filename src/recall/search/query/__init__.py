"""What a question asks for: its syntax, its terms and the notes that it allows."""
