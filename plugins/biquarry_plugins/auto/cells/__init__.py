"""Gene programs in single cells: the same model, with activities that are never negative."""
