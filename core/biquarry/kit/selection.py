"""Reducing the many patterns of an enumeration to those worth keeping."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field

from biquarry.model.arrays import Ints, count_bits, gather, offsets_of, pack, unpack
from biquarry.model.pattern_set import PatternSet
from biquarry.model.run import Run
from biquarry.plugin.interfaces import Miner

Overlap = Literal["genes", "cells"]

_PATTERNS_AT_ONCE = 2**15
_BLOCK = 4096  # kept patterns that one round of `maximal` compares with all the smaller ones


class EnumeratingMiner(Miner):
    """A base class with the parameters of a miner that lists every pattern of some kind.

    The subclass applies them in its `mine`, with `top` and `maximal`.

    Parameters
    ----------
    keep : {"top", "maximal", "all"}
        Keep the best few that differ, those inside no other pattern, or all.
    limit : int
        The most patterns that `keep="top"` gives.
    max_overlap : float
        With `keep="top"`, the share of the smaller pattern that two may have in common.
    max_patterns : int
        A search that would list more than this is refused.

    Examples
    --------
    >>> from biquarry import kit
    >>> miner = bq.miner("pcluster", keep="maximal")
    >>> isinstance(miner, kit.EnumeratingMiner), miner.limit
    (True, 500)
    """

    keep: Literal["top", "maximal", "all"] = Field(
        default="top",
        description="Keep the best few that differ, those inside no other pattern, or all.",
    )
    limit: int = Field(default=500, ge=1, description="The most patterns that keep=top gives.")
    max_overlap: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="With keep=top, the share of the smaller pattern that two may have in common.",
    )
    max_patterns: int = Field(
        default=10_000_000, ge=1, description="Refuse a search that would list more than this."
    )


def top(
    patterns: PatternSet, order: Ints, overlap: Overlap, limit: int, max_overlap: float
) -> Ints:
    """Take patterns in a given order, skipping near-copies of those already taken.

    Parameters
    ----------
    patterns : PatternSet
        The candidates.
    order : array of int
        Their numbers, best first.
    overlap : {"genes", "cells"}
        Whether to compare the patterns' genes, or their entries of the matrix.
    limit : int
        The most patterns to take.
    max_overlap : float
        A near-copy shares more than this share of the smaller of the two patterns.

    Returns
    -------
    array of int
        The numbers of the patterns taken.

    Examples
    --------
    >>> from biquarry import kit
    >>> blocks = [("abc", "xy"), ("ab", "xy"), ("d", "x")]
    >>> found = [bq.Pattern(list(genes), list(conditions)) for genes, conditions in blocks]
    >>> patterns = bq.PatternSet.of(found, pd.Index(list("abcd")), pd.Index(list("xy")))
    >>> kit.top(patterns, np.arange(3), "genes", limit=10, max_overlap=0.5)
    array([0, 2])
    """
    from biquarry.kit import selection_kernels as kernels

    # With a single condition for all, entries are genes.
    bits = patterns.condition_bits if overlap == "cells" else np.ones((len(patterns), 1), np.uint64)
    rows = patterns.gene_rows.astype(np.int32, copy=False)
    sets = kernels.Sets(patterns.offsets, rows, bits, patterns.n_genes * count_bits(bits))
    taken = kernels.Taken.empty(min(limit, len(order)), len(patterns.genes), len(rows))
    for first in range(0, len(order), _PATTERNS_AT_ONCE):
        kernels.take_distinct(sets, order[first : first + _PATTERNS_AT_ONCE], max_overlap, taken)
    return taken.numbers[: taken.used[0]]


def top_uncovered(parts: Iterable[PatternSet], limit: int, max_overlap: float) -> Ints:
    """Take patterns in turn, skipping those that the earlier ones together mostly cover.

    Unlike `top`, it also skips a pattern that is pieced together from several taken ones.

    Parameters
    ----------
    parts : iterable of PatternSet
        The candidates, best first. They may come in several parts, to save memory.
    limit : int
        The most patterns to take.
    max_overlap : float
        The share of a pattern's entries that may be covered already.

    Returns
    -------
    array of int
        The numbers of the patterns taken, counted through all the parts.

    Examples
    --------
    >>> from biquarry import kit
    >>> blocks = [("ab", "xy"), ("cd", "xy"), ("bc", "xy")]
    >>> found = [bq.Pattern(list(genes), list(conditions)) for genes, conditions in blocks]
    >>> patterns = bq.PatternSet.of(found, pd.Index(list("abcd")), pd.Index(list("xy")))
    >>> kit.top_uncovered([patterns], limit=10, max_overlap=0.5)
    array([0, 1])
    """
    from biquarry.kit.selection_kernels import take_uncovered

    taken, first, covered = np.zeros(0, np.int64), 0, None
    for part in parts:
        if covered is None:
            covered = np.zeros((len(part.genes), part.condition_bits.shape[1]), np.uint64)
        rows = part.gene_rows.astype(np.int32, copy=False)
        is_taken = np.zeros(len(part), bool)
        take_uncovered(part.offsets, rows, part.condition_bits, max_overlap, covered, is_taken)
        taken = np.append(taken, first + np.flatnonzero(is_taken))
        first = first + len(part)
        if len(taken) >= limit:
            break
    return taken[:limit]


def maximal(patterns: PatternSet, overlap: Overlap, run: Run) -> Ints:
    """Find the patterns that lie inside no other. Of equal patterns, the first is kept.

    Parameters
    ----------
    patterns : PatternSet
        The candidates.
    overlap : {"genes", "cells"}
        Whether to compare the patterns' genes, or their entries of the matrix.
    run : Run
        It gives the threads and shows the progress.

    Returns
    -------
    array of int
        The numbers of the maximal patterns, in rising order.

    Examples
    --------
    >>> from biquarry import kit
    >>> blocks = [("ab", "x"), ("abc", "xy"), ("d", "x")]
    >>> found = [bq.Pattern(list(genes), list(conditions)) for genes, conditions in blocks]
    >>> patterns = bq.PatternSet.of(found, pd.Index(list("abcd")), pd.Index(list("xy")))
    >>> kit.maximal(patterns, "cells", bq.Run())
    array([1, 2])
    """
    offsets, items, n_items = _items(patterns, overlap)
    pending = np.argsort(-np.diff(offsets), kind="stable")
    kept = [np.zeros(0, np.int64)]
    with run.progress("Keeping maximal patterns") as advance:
        while len(pending):
            block = pending[:_BLOCK]
            holder = _first_holders(offsets, items, n_items, block, pending, run.threads)
            kept.append(block[holder[: len(block)] == np.arange(len(block))])
            pending = pending[holder < 0]
            advance()
    return np.sort(np.concatenate(kept))


def _first_holders(
    offsets: Ints, items: Ints, n_items: int, block: Ints, asked: Ints, threads: int
) -> Ints:
    """For each `asked` list, the place in `block` of the first that holds all of it, or -1."""
    from biquarry.kit.selection_kernels import first_holders

    held = np.zeros((n_items, len(block)), bool)
    places = np.repeat(np.arange(len(block)), offsets[block + 1] - offsets[block])
    held[items[gather(offsets, block)], places] = True
    holders, first = pack(held), np.empty(len(asked), np.int64)
    Run(threads=threads).each(
        lambda part: first_holders(offsets, items, asked[part], holders, first[part]),
        len(asked),
        _PATTERNS_AT_ONCE,
    )
    return first


def _items(patterns: PatternSet, overlap: Overlap) -> tuple[Ints, Ints, int]:
    """Each pattern as one ragged list of its genes and, after all the genes, its conditions."""
    n_genes, n_conditions = len(patterns.genes), len(patterns.conditions)
    if overlap == "genes":
        return patterns.offsets, patterns.gene_rows.astype(np.int32, copy=False), n_genes
    owners, columns = np.nonzero(unpack(patterns.condition_bits, n_conditions))
    items = np.insert(patterns.gene_rows, patterns.offsets[owners + 1], n_genes + columns)
    offsets = offsets_of(patterns.n_genes + patterns.n_conditions)
    return offsets, items.astype(np.int32), n_genes + n_conditions
