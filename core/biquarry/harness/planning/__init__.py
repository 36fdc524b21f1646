"""From an experiment file to a checked list of runs."""
