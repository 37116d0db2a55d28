"""What a session asks about its sheets, and the declarations that answer it."""
