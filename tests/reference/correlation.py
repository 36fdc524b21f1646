"""The four measures for one pair of vectors, by their definitions."""

import numpy as np
from scipy.stats import rankdata


def of_pair(x, y, method, min_overlap=3):
    shared = ~np.isnan(x + y)
    x, y = x[shared], y[shared]
    if method == "euclidean":
        return np.sqrt(len(shared) / len(x) * np.sum((x - y) ** 2)) if len(x) else np.nan
    if len(x) < min_overlap or not np.ptp(x) or not np.ptp(y):
        return np.nan
    if method == "kendall":
        x, y = (np.sign(np.subtract.outer(own, own)).ravel() for own in (x, y))
        return x @ y / np.sqrt((x @ x) * (y @ y))
    return np.corrcoef(*((x, y) if method == "pearson" else (rankdata(x), rankdata(y))))[0, 1]


def matrix(vectors, method, min_overlap=3):
    return np.array([[of_pair(x, y, method, min_overlap) for y in vectors] for x in vectors])
