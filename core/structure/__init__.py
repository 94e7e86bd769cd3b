"""Who picks the parents: one module for each way of learning arcs."""
