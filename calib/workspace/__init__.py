"""What only the web app needs: a folder of sessions, uploads and kept analyses."""
