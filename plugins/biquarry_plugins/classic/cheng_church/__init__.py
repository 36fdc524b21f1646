"""Cheng and Church's biclusters of low mean squared residue."""
