"""The one model representation, its parameters and its inference."""
