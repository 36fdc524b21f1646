"""Order-preserving submatrices."""
