"""A calibration day: starting it, running it, its records and its documents."""
