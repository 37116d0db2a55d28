"""The forms for pass rules."""
