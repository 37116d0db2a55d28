"""Looking for clerical slips before anyone is failed."""
