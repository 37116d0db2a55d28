"""What a session keeps on record: its log, earlier versions of its files, and its certificates."""
