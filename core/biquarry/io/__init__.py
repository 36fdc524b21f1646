"""Reading inputs, and writing and loading results."""
