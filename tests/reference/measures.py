"""Recovery and coherence, cell by cell."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np

from helpers import cells


def jaccard(a, b):
    return len(a & b) / len(a | b)


def mean_best(these, those, part):
    return np.mean([max(jaccard(part(a), part(b)) for b in those) for a in these])


def ce(found, truth):
    few, many = sorted([[cells(p) for p in found], [cells(p) for p in truth]], key=len)
    matched = max(
        sum(len(a & b) for a, b in zip(few, order, strict=True))
        for order in permutations(many, len(few))
    )
    union = Counter(cell for p in few for cell in p) | Counter(cell for p in many for cell in p)
    return matched / union.total()


def virtual_error(block):
    """Each row and the mean row are standardised over the row's observed cells."""

    def standard(line):
        return (line - line.mean()) / line.std(ddof=0) if line.std(ddof=0) > 1e-12 else 0 * line

    gaps = [
        standard(row.dropna()) - standard(block.mean()[row.notna()]) for _, row in block.iterrows()
    ]
    return np.abs(np.concatenate(gaps)).mean()


def coherence(block):
    rows, columns, mean = (
        block.mean(axis=1).to_numpy()[:, None],
        block.mean().to_numpy(),
        np.nanmean(block),
    )
    expected = np.where(rows * columns != 0, rows * columns, np.nan)
    correlations = block.T.corr(method="spearman").abs().to_numpy()
    return {
        "variance": np.nanvar(block),
        "msr": np.nanmean((block - rows - columns + mean) ** 2),
        "scaling_residue": np.nanmean((expected - block * mean) ** 2 / expected**2),
        "transposed_virtual_error": virtual_error(block.T),
        "virtual_error": virtual_error(block),
        "spearman": np.nanmean([correlations[pair] for pair in combinations(range(len(block)), 2)]),
    }
