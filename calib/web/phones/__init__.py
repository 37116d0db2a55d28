"""The trainer's side of scoring on phones. The room itself is another app, on another port."""
