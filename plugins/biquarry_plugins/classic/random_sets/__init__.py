"""Random patterns, the baseline of every comparison."""
