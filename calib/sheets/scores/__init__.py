"""Score sheets in any layout."""
