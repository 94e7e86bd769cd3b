"""What can be asked of a table or a fitted model."""
