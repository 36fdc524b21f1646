"""A gene signature of the classes, and its classifier (Mallik and Zhao 2018)."""
