"""The iterative signature algorithm (ISA)."""
