"""Uploaded files: keeping them, showing how they are read, and taking the user's word for it."""
