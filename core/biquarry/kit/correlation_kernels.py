"""The rank correlations of each vector of one block with each of another.

Each kernel fills `tile`, and `overlaps` with the number of shared positions, or 0 where the
correlation is undefined. For a block with itself, `is_same` lets it mirror the upper half. The
blocks are described in `correlation`.
"""

import numpy as np

from biquarry.kit.intrinsics import popcount
from biquarry.kit.jit import inline, kernel
from biquarry.model.arrays import Bits, Floats, Ints

Ranks = tuple[Ints, Ints, Ints]
ONE = np.uint64(1)


@inline
def _store(
    tile: Floats, overlaps: Floats, at: tuple[int, int], is_same: bool, terms: tuple[float, ...]
) -> None:
    """The terms are the covariance, the two variances and the overlap."""
    covariance, first, second, overlap = terms
    if first > 0 and second > 0:
        tile[at], overlaps[at] = covariance / np.sqrt(first * second), overlap
        if is_same:
            tile[at[1], at[0]], overlaps[at[1], at[0]] = tile[at], overlap


@inline
def _count_along(order: Ints, other_highest: Ints, counts: Ints) -> None:
    """How many of one vector's first 0, 1, 2, ... positions by rank the other vector has."""
    count = 0
    for rank in range(len(order)):
        count += other_highest[order[rank]] != 0
        counts[rank + 1] = count


@kernel
def spearman(first: Ranks, second: Ranks, is_same: bool, tile: Floats, overlaps: Floats) -> None:
    """Twice a value's average rank, less 1, is the shared values below it plus those not above."""
    length = first[0].shape[1]
    counts_x, counts_y = np.zeros(length + 1, np.int64), np.zeros(length + 1, np.int64)
    for row in range(len(tile)):
        order_x, lowest_x, highest_x = first[0][row], first[1][row], first[2][row]
        for column in range(row if is_same else 0, tile.shape[1]):
            order_y, lowest_y, highest_y = second[0][column], second[1][column], second[2][column]
            _count_along(order_x, highest_y, counts_x)
            _count_along(order_y, highest_x, counts_y)
            shared = 0
            for at in range(length):
                shared += (highest_x[at] != 0) & (highest_y[at] != 0)
            xy = xx = yy = 0
            for at in range(length):
                is_shared = (highest_x[at] != 0) & (highest_y[at] != 0)
                x = (counts_x[lowest_x[at]] + counts_x[highest_x[at]] - shared) * is_shared
                y = (counts_y[lowest_y[at]] + counts_y[highest_y[at]] - shared) * is_shared
                xy, xx, yy = xy + x * y, xx + x * x, yy + y * y
            terms = float(xy), float(xx), float(yy), float(shared)
            _store(tile, overlaps, (row, column), is_same, terms)


@inline
def _n_common(first: Bits, second: Bits) -> int:
    count = 0
    for word in range(len(first)):
        count += popcount(first[word] & second[word])
    return count


@kernel
def kendall_by_bits(
    first: tuple[Bits], second: tuple[Bits], is_same: bool, tile: Floats, overlaps: Floats
) -> None:
    """A pair of positions that is untied in both is discordant if only one has it greater."""
    for row in range(len(tile)):
        greater_x, unequal_x, seen_x = first[0][row, 0], first[0][row, 1], first[0][row, 2]
        for column in range(row if is_same else 0, tile.shape[1]):
            other = second[0][column]
            greater_y, unequal_y, seen_y = other[0], other[1], other[2]
            discordant = 0
            for word in range(len(seen_x)):
                differs = greater_x[word] ^ greater_y[word]
                discordant += popcount(differs & unequal_x[word] & unequal_y[word])
            score = _n_common(unequal_x, unequal_y) - 2 * discordant
            shared = np.rint((1 + np.sqrt(1 + 8 * _n_common(seen_x, seen_y))) / 2)
            untied_x, untied_y = _n_common(unequal_x, seen_y), _n_common(unequal_y, seen_x)
            terms = float(score), float(untied_x), float(untied_y), shared
            _store(tile, overlaps, (row, column), is_same, terms)


@inline
def _n_below(words: Bits, tree: Ints, depth: int, rank: np.uint64) -> int:
    """The set's ranks below this one: those in its word, and in the tree's left siblings."""
    count = popcount(words[rank >> np.uint64(6)] & ((ONE << (rank & np.uint64(63))) - ONE))
    node = np.uint64(len(words)) + (rank >> np.uint64(6))
    for _ in range(depth):
        count += tree[node ^ ONE] * np.int64(node & ONE)
        node >>= ONE
    return count


@inline
def _insert(words: Bits, tree: Ints, depth: int, rank: np.uint64) -> None:
    words[rank >> np.uint64(6)] |= ONE << (rank & np.uint64(63))
    node = np.uint64(len(words)) + (rank >> np.uint64(6))
    for _ in range(depth):
        tree[node] += 1
        node >>= ONE


@kernel
def kendall_by_tree(
    first: Ranks, second: Ranks, is_same: bool, tile: Floats, overlaps: Floats
) -> None:
    """Walk x upwards, and count the earlier y below and above each y, in O(n log n) (Knight 1966).

    The earlier y are a set of bits, with a binary tree of counts over its words. Equal y take
    consecutive bits. A run of tied x is counted before any of it is inserted.
    """
    length, depth = first[0].shape[1], 0
    while 64 << depth < length:
        depth += 1
    words, tree = np.empty(1 << depth, np.uint64), np.empty(2 << depth, np.int32)
    equals, walk = np.empty(length, np.int32), np.empty((2, length + 1), np.uint32)
    runs, ranks = walk[0], walk[1]
    for row in range(len(tile)):
        order, highest_x = first[0][row], first[2][row]
        for column in range(row if is_same else 0, tile.shape[1]):
            lowest_y, highest_y, shared = second[1][column], second[2][column], 0
            for at in order:
                runs[shared], ranks[shared] = highest_x[at], lowest_y[at]
                shared += (highest_x[at] != 0) & (highest_y[at] != 0)
            runs[shared], words[:], tree[:], equals[:] = 0, 0, 0, 0
            score = untied_x = untied_y = start = 0
            for end in range(shared):
                below = _n_below(words, tree, depth, np.uint64(ranks[end]))
                score += 2 * below + equals[ranks[end]] - start
                untied_x += start
                while start <= end and runs[end + 1] != runs[end]:
                    rank = ranks[start]
                    _insert(words, tree, depth, np.uint64(rank + equals[rank]))
                    untied_y += start - equals[rank]
                    equals[rank] += 1
                    start += 1
            terms = float(score), float(untied_x), float(untied_y), float(shared)
            _store(tile, overlaps, (row, column), is_same, terms)
