"""Judging: from a session's files, settings and log to verdicts."""
