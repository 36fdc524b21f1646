"""The table of finished runs, their ranking and their reports."""
