"""Experiments: the file, its plan, the runs and their comparison."""
