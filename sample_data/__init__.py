"""Small tables to try, each with its credit."""
