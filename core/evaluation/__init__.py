"""Honest comparison of models on shared splits."""
