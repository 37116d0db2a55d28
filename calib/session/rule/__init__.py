"""What a pass rule can ask, and the figures that answer it."""
