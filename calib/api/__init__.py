"""The public functions, which `calib` exports."""
