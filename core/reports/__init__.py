"""What is handed on besides a model: the HTML report, and a script for the same numbers."""
