"""How far two sets of patterns over one matrix agree."""

from functools import cached_property
from typing import Any

import numpy as np

from biquarry import PatternSet
from biquarry.kit import Floats, Ints, unpack

_PATTERNS_AT_ONCE = 4096


def gene_matrix(patterns: PatternSet, weights: Floats | None = None) -> Any:
    """Patterns x genes as a sparse matrix."""
    from scipy import sparse

    entries = np.ones(len(patterns.gene_rows), np.float32) if weights is None else weights
    shape = len(patterns), len(patterns.genes)
    return sparse.csr_array((entries, patterns.gene_rows, patterns.offsets), shape=shape)


def condition_matrix(patterns: PatternSet) -> Floats:
    """Patterns x conditions, as 0 and 1."""
    return unpack(patterns.condition_bits, len(patterns.conditions)).astype(np.float32)


class Matching:
    """Compares found patterns with reference patterns. If none were found, the scores are 0.

    Each table of similarities has a row for each found pattern and a column for each reference one.
    """

    def __init__(self, found: PatternSet, reference: PatternSet) -> None:
        self.found = found.over(reference.genes, reference.conditions)
        self.reference = reference

    @cached_property
    def gene_jaccard(self) -> Floats:
        """The Jaccard index of each pair of patterns, as sets of genes."""
        return _jaccard(self._shared_genes, self.found.n_genes, self.reference.n_genes)

    @cached_property
    def cell_jaccard(self) -> Floats:
        """The Jaccard index of each pair of patterns, as sets of entries of the matrix."""
        return _jaccard(self._shared_entries, _areas(self.found), _areas(self.reference))

    def ce(self) -> float:
        """1 minus the clustering error.

        It is the number of entries shared under the best one-to-one matching, divided by the size
        of the union. An entry that lies in m found patterns and n reference patterns counts max(m,
        n) times in the union.
        """
        on_both = np.minimum(_cover(self.found), _cover(self.reference)).sum()
        union = _areas(self.found).sum() + _areas(self.reference).sum() - on_both
        return _best_total(self._shared_entries) / max(float(union), 1)

    def consensus(self) -> float:
        """The consensus score.

        It is the total Jaccard index of entries under the best one-to-one matching, divided by the
        number of patterns in the larger set.
        """
        return _best_total(self.cell_jaccard) / max(*self.cell_jaccard.shape, 1)

    @cached_property
    def _shared_genes(self) -> Floats:
        shared = gene_matrix(self.found) @ gene_matrix(self.reference).T
        return np.asarray(shared.toarray(), float)

    @cached_property
    def _shared_entries(self) -> Floats:
        conditions = condition_matrix(self.found) @ condition_matrix(self.reference).T
        return np.asarray(self._shared_genes * conditions)


def mean_best(similarity: Floats, of: str) -> float:
    """The mean, over the "found" or the "reference" patterns, of each one's best similarity."""
    best = similarity.max(axis=int(of == "found"), initial=0)
    return float(best.mean()) if len(best) else 0.0


def _areas(patterns: PatternSet) -> Ints:
    return patterns.n_genes * patterns.n_conditions


def _jaccard(shared: Floats, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(shared / np.maximum(np.add.outer(rows, columns) - shared, 1))


def _cover(patterns: PatternSet) -> Floats:
    """For each entry of the matrix, the number of patterns that hold it."""
    cover = np.zeros((len(patterns.genes), len(patterns.conditions)))
    size = max(_PATTERNS_AT_ONCE, len(patterns.genes))
    for first in range(0, len(patterns), size):
        part = patterns[first : first + size]
        cover += gene_matrix(part).T @ condition_matrix(part)
    return cover


def _best_total(weights: Floats) -> float:
    from scipy.optimize import linear_sum_assignment

    return float(weights[linear_sum_assignment(weights, maximize=True)].sum())
