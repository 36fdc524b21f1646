"""FMACA's quantities from their definitions."""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy.stats import entropy


def redundancy(a, b):
    pairs = [(x, y) for x, y in zip(a, b, strict=True) if x >= 0 and y >= 0]
    first, second, joint = (
        entropy([*Counter(p[part] for p in pairs).values()]) for part in (0, 1, slice(2))
    )
    return (first + second - joint) / joint if joint > 1e-12 else 0


def best_redundancy(values, classes, max_intervals, min_size):
    """Over every partition."""
    distinct, best = np.unique(values)[:-1], 0
    for count in range(1, max_intervals or len(values)):
        for cuts in combinations(distinct, count):
            codes = np.searchsorted(cuts, values)
            if np.bincount(codes).min() >= min_size:
                best = max(best, redundancy(codes, classes))
    return best


def residuals(items, max_order, min_expected):
    """Each event that is tested, with its adjusted residual."""
    found = {}
    for order in range(2, max_order + 1):
        for event in combinations(range(len(items)), order):
            if len({items[i].gene for i in event}) < order or (
                order > 2 and event[:-1] not in found
            ):
                continue
            holds = np.array([items[i].holds for i in event])[
                :, np.all([items[i].seen for i in event], 0)
            ]
            margins = holds.mean(axis=1)
            if (expected := holds.shape[1] * margins.prod()) >= min_expected - 1e-9:
                variance = 1 - margins.prod() * (1 + np.sum(1 / margins - 1))
                found[event] = (holds.all(axis=0).sum() - expected) / np.sqrt(expected * variance)
    return found
