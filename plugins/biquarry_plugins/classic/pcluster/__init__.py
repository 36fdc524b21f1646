"""pClusters, which are additive within a hard bound."""
