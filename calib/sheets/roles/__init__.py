"""What each row or column of a table is: the one way in which every reader decides."""
