"""What leaves the program: saved models, exports, scored files and reports."""
