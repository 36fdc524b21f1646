"""Genes grouped by when they change in a replicated time course (Li et al. 2006)."""
