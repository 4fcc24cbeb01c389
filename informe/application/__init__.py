"""Applying a report's rule to new rows, and exporting its decisions."""
