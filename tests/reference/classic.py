"""The established miners' definitions, by brute force."""

from itertools import combinations, product

import numpy as np


def subsets(n, least):
    return [c for size in range(least, n + 1) for c in combinations(range(n), size)]


def outermost(blocks):
    blocks = {(frozenset(rows), frozenset(columns)) for rows, columns in blocks}
    return {a for a in blocks if not any(a != b and a[0] <= b[0] and a[1] <= b[1] for b in blocks)}


def pclusters(values, delta, min_genes, min_conditions):
    def holds(rows, columns):
        squares = product(combinations(rows, 2), combinations(columns, 2))
        return all(
            abs(values[g, c] - values[g, d] - values[h, c] + values[h, d]) <= delta
            for (g, h), (c, d) in squares
        )

    every = product(subsets(len(values), min_genes), subsets(values.shape[1], min_conditions))
    return outermost(block for block in every if holds(*block))


def e_ccc(symbols, errors, min_genes, min_steps, opposite, gap):
    """`symbols` is genes x steps of 0 to 2, or -1. Step s lies between conditions s and s + 1."""
    blocks = []
    for first, end in combinations(range(symbols.shape[1] + 1), 2):
        window = symbols[:, first:end]
        for model in map(np.array, product(range(3), repeat=end - first)):
            costs = [np.where(window < 0, gap, window != m).sum(axis=1) for m in (model, 2 - model)]
            rows = np.flatnonzero((np.minimum(*costs) if opposite else costs[0]) <= errors)
            if len(rows) >= min_genes and end - first >= min_steps:
                blocks.append((rows, range(first, end + 1)))
    return outermost(blocks)


def control_shares(cases, controls):
    from scipy.stats import norm

    ranked, n = np.sort(controls), len(controls)
    spread = min(controls.std(), (ranked[n * 3 // 4] - ranked[n // 4]) / 1.34)
    return norm.cdf(np.subtract.outer(cases, controls) / (0.9 * spread * n**-0.2)).mean(axis=1)


def genes_at_work(shares, delta, min_genes, min_cases):
    every = subsets(shares.shape[1], min_cases)
    blocks = [(np.flatnonzero(np.ptp(shares[:, cases], axis=1) <= delta), cases) for cases in every]
    return outermost(block for block in blocks if len(block[0]) >= min_genes)


def residues(block):
    return (block - block.mean(axis=0) - block.mean(axis=1, keepdims=True) + block.mean()) ** 2


def cheng_church_deletion(values, delta, alpha):
    rows, columns = np.arange(len(values)), np.arange(values.shape[1])
    while (squares := residues(values[np.ix_(rows, columns)])).mean() > delta:
        if (kept := squares.mean(axis=1) <= alpha * squares.mean()).all():
            break
        rows = rows[kept]
    while (squares := residues(values[np.ix_(rows, columns)])).mean() > delta:
        down, across = squares.mean(axis=1), squares.mean(axis=0)
        if down.max() >= across.max():
            rows = np.delete(rows, down.argmax())
        else:
            columns = np.delete(columns, across.argmax())
    return rows.tolist(), columns.tolist()


def longest_chain(values, tolerance):
    """The most values, in turn, of which none is over `tolerance` under an earlier one."""
    chains = (np.array(values)[list(places)] for places in subsets(len(values), 1))
    return max(len(c) for c in chains if (np.maximum.accumulate(c) <= c + tolerance).all())
