"""Charts, pages and PDFs, for every feature."""
