"""The kit's statistics, one row or pair at a time."""

from statistics import correlation, fmean, pstdev

import numpy as np


def z_scores(row):
    observed = [value for value in row if not np.isnan(value)]
    if len(set(observed)) < 2:
        return [0.0] * len(row)
    return [0.0 if np.isnan(v) else (v - fmean(observed)) / pstdev(observed) for v in row]


def correlations(values):
    """Pearson's r of all pairs of rows, with gaps at the row's mean, and 0 for a constant row."""
    rows = [z_scores(row) for row in values]
    return np.array([[correlation(a, b) if any(a) and any(b) else 0 for b in rows] for a in rows])


def best_split(values, max_upper):
    """The upper group with the least sum of squares within both, and the share that it removes."""

    def within(is_upper):
        return sum(len(group) * group.var() for group in (values[is_upper], values[~is_upper]))

    best = min((values >= cut for cut in sorted(values)[-max_upper:]), key=within)
    return best, 1 - within(best) / (len(values) * values.var())
