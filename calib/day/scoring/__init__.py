"""Scoring on phones, as the session sees it: links, entries, and the sheets that they become."""
