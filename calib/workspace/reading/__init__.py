"""How an uploaded file is read, and what the user says of it."""
