"""Distances and correlations between two blocks of vectors, exact with ties and missing values.

A pair uses the k of the n positions at which both vectors have a value:

    euclidean  sqrt(n / k sum (x - y)^2)
    pearson    the cosine of the two, each less its mean over those positions
    spearman   Pearson's correlation of the average ranks among those positions
    kendall    tau-b: (concordant - discordant) / sqrt(pairs untied in x * pairs untied in y)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from biquarry.kit.profiles import filled, standardised, varies
from biquarry.model.arrays import Bits, Floats, Ints, Mask, pack

CorrelationMethod = Literal["pearson", "spearman", "kendall", "euclidean"]
"""The measures that a `Correlator` computes.

Examples
--------
>>> from typing import get_args
>>> get_args(bq.kit.CorrelationMethod)
('pearson', 'spearman', 'kendall', 'euclidean')
"""
Block = Any  # a tuple of arrays, which depend on the method

_MOST_FOR_BITS = 400  # positions; longer vectors' rows of bits cost more than counting in a tree
_CANCELLED = 1e-4  # a sum this much smaller than its terms has too few digits left
_STEPS_IN_A_TILE = 2**24  # of a kernel, so that Ctrl-C is answered at once
_ENTRIES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Correlator:
    """Computes a matrix of distances or correlations in tiles. Prepare each block of vectors once.

    Parameters
    ----------
    method : {"pearson", "spearman", "kendall", "euclidean"}
    has_gaps : bool
        Whether any vector of any block has a missing value.
    min_overlap : int
        A correlation over fewer shared positions is NaN, as is one with a constant vector.

    Examples
    --------
    >>> kendall = bq.kit.Correlator("kendall", has_gaps=True)
    >>> x = kendall.block(np.array([[1, 2, 2, 5, 3, np.nan]]))
    >>> y = kendall.block(np.array([[2, 1, 4, 4, np.nan, 3]]))
    >>> kendall.tile(x, y)
    array([[0.4]])
    """

    method: CorrelationMethod
    has_gaps: bool
    min_overlap: int = 3

    def block_size(self, length: int) -> int:
        """How many vectors of this length make a block whose tiles are quick and fit the cache."""
        if self.method == "kendall" or (self.method == "spearman" and self.has_gaps):
            return int(np.clip(np.sqrt(_STEPS_IN_A_TILE / max(length, 1)), 8, 128))
        return 256 if self.has_gaps or length > 2000 else 1024

    def block(self, vectors: Floats) -> Block:
        """Prepare vectors, which are rows with NaN for a missing value, for `tile`."""
        vectors = np.ascontiguousarray(vectors)
        if self.method == "euclidean":
            return _moment_block(vectors, vectors)
        if self.method == "pearson":
            if self.has_gaps:
                return _moment_block(vectors, standardised(vectors))
            return (_unit_rows(vectors),)
        order, lowest, highest = _ranks(vectors)
        if self.method == "spearman":
            return (
                (order, lowest, highest)
                if self.has_gaps
                else (_unit_rows(lowest / 2 + highest / 2),)
            )
        return (
            (order, lowest, highest)
            if len(vectors.T) > _MOST_FOR_BITS
            else (_bits(lowest, highest),)
        )

    def tile(self, first: Block, second: Block) -> Floats:
        """The value for each vector of the first block with each of the second."""
        if self.method == "euclidean":
            return _euclidean(first, second, self.has_gaps)
        if self.method == "pearson" and self.has_gaps:
            tile = _pearson(first, second, self.min_overlap)
        elif self.method != "kendall" and not self.has_gaps:
            tile = first[0] @ second[0].T
            if first[0].shape[1] < self.min_overlap:
                tile[:] = np.nan
        else:
            from biquarry.kit import correlation_kernels as kernels

            fill: Any = kernels.kendall_by_bits if len(first) == 1 else kernels.kendall_by_tree
            fill = kernels.spearman if self.method == "spearman" else fill
            tile, overlaps = np.zeros((2, len(first[0]), len(second[0])))
            fill(first, second, first is second, tile, overlaps)
            tile[overlaps < max(self.min_overlap, 1)] = np.nan
        return np.asarray(np.clip(tile, -1, 1, out=tile))


def _unit_rows(vectors: Floats) -> Floats:
    scaled = standardised(vectors) / np.sqrt(vectors.shape[1])
    scaled[~varies(vectors)] = np.nan
    return np.asarray(scaled)


def _moment_block(vectors: Floats, scaled: Floats) -> Block:
    """The vectors, and for the products their scaled values, with 0 in gaps, and where they are."""
    is_seen = ~np.isnan(vectors)
    return vectors, np.where(is_seen, scaled, 0), is_seen.astype(float)


def _pearson(first: Block, second: Block, min_overlap: int) -> Floats:
    (_, x, in_x), (_, y, in_y) = first, second
    overlaps = in_x @ in_y.T
    counts = overlaps.clip(1)
    sums_x, sums_y, squares_x, squares_y = x @ in_y.T, in_x @ y.T, x**2 @ in_y.T, in_x @ (y**2).T
    means_x = sums_x / counts
    left_x, left_y = squares_x - means_x * sums_x, squares_y - sums_y**2 / counts
    with np.errstate(invalid="ignore", divide="ignore"):
        tile = (x @ y.T - means_x * sums_y) / np.sqrt(left_x * left_y)
    is_inexact = (left_x < _CANCELLED * squares_x) | (left_y < _CANCELLED * squares_y)
    for pairs, one, other in _shared_values(first, second, is_inexact & (overlaps >= min_overlap)):
        products = np.sum(standardised(one) * standardised(other), axis=1) / overlaps[pairs]
        tile[pairs] = np.where(varies(one) & varies(other), products, np.nan)
    tile[overlaps < min_overlap] = np.nan
    return np.asarray(tile)


def _euclidean(first: Block, second: Block, has_gaps: bool) -> Floats:
    (vectors, x, in_x), (_, y, in_y) = first, second
    centre = filled(vectors.T).mean(axis=1)  # without it, a common offset would cancel the sums
    x, y = (x - centre) * in_x, (y - centre) * in_y
    if has_gaps:
        overlaps, sizes = in_x @ in_y.T, x**2 @ in_y.T + in_x @ (y**2).T
    else:
        overlaps, sizes = np.array(len(centre)), np.add.outer(np.sum(x**2, 1), np.sum(y**2, 1))
    squares = sizes - 2 * (x @ y.T)
    for pairs, one, other in _shared_values(first, second, squares < _CANCELLED * sizes):
        squares[pairs] = np.nansum((one - other) ** 2, axis=1)
    return np.asarray(np.sqrt(squares * (len(centre) / np.where(overlaps > 0, overlaps, np.nan))))


def _shared_values(
    first: Block, second: Block, is_wanted: Mask
) -> Iterator[tuple[tuple[Ints, Ints], Floats, Floats]]:
    """Some pairs at a time, and their two vectors, each with the other's gaps too."""
    wanted, step = np.flatnonzero(is_wanted), _ENTRIES_AT_ONCE // first[0].shape[1] + 1
    for start in range(0, len(wanted), step):
        rows, columns = np.divmod(wanted[start : start + step], is_wanted.shape[1])
        one, other = first[0][rows], second[0][columns]
        yield (rows, columns), one + 0 * other, other + 0 * one


def _ranks(vectors: Floats) -> tuple[Ints, Ints, Ints]:
    """Each vector's positions by rising value, with gaps last, and each value's run of ties there.

    A run is from `lowest` up to but without `highest`. Both are 0 for a gap.
    """
    order, length = np.argsort(vectors, axis=1), vectors.shape[1]
    ranked, places = np.take_along_axis(vectors, order, 1), np.arange(length + 1, dtype=np.uint32)
    is_edge = np.ones((len(vectors), length + 1), bool)
    is_edge[:, 1:-1] = ranked[:, 1:] != ranked[:, :-1]
    starts = np.maximum.accumulate(is_edge * places, axis=1)[:, :-1]
    ends = np.minimum.accumulate(np.where(is_edge, places, length)[:, ::-1], axis=1)[:, -2::-1]
    lowest, highest = np.empty((2, *vectors.shape), np.uint32)
    for bounds, by_rank in ((lowest, starts), (highest, ends)):
        np.put_along_axis(bounds, order, by_rank * ~np.isnan(ranked), 1)
    return order.astype(np.uint32), lowest, highest


def _bits(lowest: Ints, highest: Ints) -> Bits:
    """Three rows of bits over a vector's pairs of positions: greater, unequal, and observed."""
    length = lowest.shape[1]

    def of_pairs(compare: np.ufunc, values: np.ndarray) -> Bits:
        # Shifting a vector round by 1, 2, ... up to half its length pairs every two positions.
        shifted = sliding_window_view(np.hstack([values, values]), length, axis=1)
        compared = compare(values[:, None], shifted[:, 1 : length // 2 + 1])
        return pack(compared.reshape(len(values), -1)[:, : length * (length - 1) // 2])

    ranks, observed = lowest.astype(np.int16), of_pairs(np.logical_and, highest > 0)
    unequal = of_pairs(np.not_equal, ranks) & observed
    return np.stack([of_pairs(np.greater, ranks), unequal, observed], axis=1)
