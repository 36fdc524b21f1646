"""e-CCC-biclustering of time series."""
