"""Patterns given by row and column positions, which is how a search holds them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from biquarry.kit.selection import top, top_uncovered
from biquarry.model.arrays import Ints, offsets_of, pack
from biquarry.model.dataset import Dataset
from biquarry.model.pattern_set import Columns, PatternSet

COMMON_SCORES = {
    "surprise": "The natural log of the evidence against chance. Higher is stronger.",
    "msr": "The mean squared residue: 0 if its genes differ only by constants.",
    "component": "The number of the fitted factor that it comes from.",
}
"""What the scores mean that several miners give, for a miner's `meanings`."""


@dataclass(frozen=True)
class Bicluster:
    """One pattern, given by its positions in the matrix. `collect` turns many into a PatternSet.

    Parameters
    ----------
    rows : array of int
        The positions of its genes.
    columns : array of int
        The positions of its conditions.
    scores : mapping of str to float, optional
        Numbers that describe the whole pattern.
    gene_columns : mapping of str to array, optional
        One value for each of `rows`. `sign` is +1 or -1, and `weight` is never negative and
        larger for a stronger member.
    condition_columns : mapping of str to array, optional
        One value for each of `columns`.
    notes : mapping of str to str, optional
        Texts that describe the whole pattern.

    Examples
    --------
    >>> from biquarry import kit
    >>> block = kit.Bicluster(np.array([0, 2]), np.array([1]), {"mean": 3.5})
    >>> block.scores["mean"]
    3.5
    """

    rows: Ints
    columns: Ints
    scores: Mapping[str, float] = field(default_factory=dict)
    gene_columns: Columns = field(default_factory=dict)
    condition_columns: Columns = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)


def collect(biclusters: Iterable[Bicluster], data: Dataset) -> PatternSet:
    """Gather biclusters into a PatternSet, leaving out those without genes or conditions.

    Parameters
    ----------
    biclusters : iterable of Bicluster
        All must have the same names of scores, columns and notes.
    data : Dataset
        The data to which the positions refer.

    Returns
    -------
    PatternSet
        The patterns, in the given order.

    Examples
    --------
    >>> from biquarry import kit
    >>> data = bq.Dataset(np.zeros((3, 2)), ["a", "b", "c"], ["x", "y"])
    >>> pattern = kit.collect([kit.Bicluster(np.array([0, 2]), np.array([1]))], data)[0]
    >>> pattern.genes, pattern.conditions
    (['a', 'c'], ['y'])
    """
    found = [each for each in biclusters if len(each.rows) and len(each.columns)]
    held = np.zeros((len(found), len(data.conditions)), bool)
    for mask, each in zip(held, found, strict=True):
        mask[each.columns] = True
    in_order = [
        {name: column[np.argsort(b.columns)] for name, column in b.condition_columns.items()}
        for b in found
    ]
    return PatternSet(
        data.genes,
        data.conditions,
        offsets_of([len(each.rows) for each in found]),
        np.concatenate([np.zeros(0, int), *(each.rows for each in found)]).astype(np.int32),
        pack(held),
        scores=_joined([each.scores for each in found], float),
        notes=_joined([each.notes for each in found], object),
        gene_columns=_joined([each.gene_columns for each in found], None),
        condition_columns=_joined(in_order, None),
    )


def cluster_patterns(labels: Ints, data: Dataset) -> PatternSet:
    """Turn a clustering of the genes into patterns that span all conditions.

    Parameters
    ----------
    labels : array of int
        The cluster of each gene. A gene with a negative label is in none.
    data : Dataset
        The data that were clustered.

    Returns
    -------
    PatternSet
        One pattern for each cluster, the largest first.

    Examples
    --------
    >>> from biquarry import kit
    >>> data = bq.Dataset(np.zeros((3, 2)), ["a", "b", "c"], ["x", "y"])
    >>> [pattern.genes for pattern in kit.cluster_patterns(np.array([1, 0, 1]), data)]
    [['a', 'c'], ['b']]
    """
    clusters, sizes = np.unique(labels[labels >= 0], return_counts=True)
    rows = labels == clusters[np.argsort(-sizes, kind="stable"), None]
    columns = np.ones((len(rows), len(data.conditions)), bool)
    return PatternSet.from_masks(rows, columns, data.genes, data.conditions)


def best_distinct(patterns: PatternSet, merit: Any, limit: int, max_overlap: float) -> PatternSet:
    """Select the best patterns that are not near-copies of better ones.

    It applies `top` to the patterns' entries. Then `top_uncovered` drops a pattern if better ones
    together cover over half of its entries, or over `max_overlap` if that is more.

    Parameters
    ----------
    patterns : PatternSet
        The candidates.
    merit : str or array of float
        The name of a score, or a number for each pattern. Higher is better.
    limit : int
        The most patterns to keep.
    max_overlap : float
        The share of the smaller pattern's entries that two may have in common.

    Returns
    -------
    PatternSet
        The selected patterns, best first.

    Examples
    --------
    >>> from biquarry import kit
    >>> blocks = [("ab", "xy"), ("abc", "xy"), ("d", "x")]
    >>> found = [bq.Pattern(list(genes), list(conditions)) for genes, conditions in blocks]
    >>> patterns = bq.PatternSet.of(found, pd.Index(list("abcd")), pd.Index(list("xy")))
    >>> [p.genes for p in kit.best_distinct(patterns, np.array([2, 3, 1]), 10, 0.5)]
    [['a', 'b', 'c'], ['d']]
    """
    if not len(patterns):
        return patterns
    order = np.argsort(
        -(patterns.scores[merit] if isinstance(merit, str) else merit), kind="stable"
    )
    distinct = patterns[top(patterns, order, "cells", 4 * limit, max_overlap)]
    return distinct[top_uncovered([distinct], limit, max(max_overlap, 0.5))]


def _joined(parts: Sequence[Mapping[str, Any]], kind: Any) -> Columns:
    names = parts[0] if parts else ()
    return {n: np.hstack([np.asarray(part[n], kind) for part in parts]) for n in names}
