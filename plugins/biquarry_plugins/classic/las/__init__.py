"""Large average submatrices (LAS)."""
