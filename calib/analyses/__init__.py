"""The analyses that give no verdict. Each has its readers, options, job and report."""
