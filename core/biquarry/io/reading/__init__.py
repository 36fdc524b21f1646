"""The one path from a file's cells to a Dataset, and the files that are joined to it."""
