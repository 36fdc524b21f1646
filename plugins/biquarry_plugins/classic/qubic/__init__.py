"""Qualitative biclustering (QUBIC)."""
