"""Plain clustering and factoring from scikit-learn, which a fair comparison needs."""
