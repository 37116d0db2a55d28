"""A training programme over the years: many sessions and archives in one report."""
