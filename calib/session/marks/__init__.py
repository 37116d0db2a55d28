"""From raters' cells to arrays of scores."""
