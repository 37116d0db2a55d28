"""From one day to the next: the next course, mailing results, and who is qualified."""
