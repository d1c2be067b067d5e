"""What holds of the notes: filters, names, supersession, decay and the model in use."""
