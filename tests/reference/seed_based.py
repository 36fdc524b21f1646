"""Seed-based biclustering by brute force."""

from itertools import combinations, product

import numpy as np


def of_seed(values, gene, anchor, epsilon, min_genes, min_conditions):
    """The maximal sets of conditions in which enough genes agree with the seed, and the genes."""
    shifted = values - values[:, [anchor]]
    agrees, frequent = np.abs(shifted - shifted[gene]) <= epsilon + 1e-9, {}
    for size in range(min_conditions, values.shape[1] + 1):
        for columns in combinations(range(values.shape[1]), size):
            if len(rows := np.flatnonzero(agrees[:, columns].all(axis=1))) >= min_genes:
                frequent[frozenset(columns)] = frozenset(rows.tolist())
    return {(rows, c) for c, rows in frequent.items() if not any(c < other for other in frequent)}


def biclusters(values, *params):
    found = set().union(
        *(of_seed(values, *seed, *params) for seed in product(*map(range, values.shape)))
    )
    return {a for a in found if not any(a != b and a[0] <= b[0] and a[1] <= b[1] for b in found)}
