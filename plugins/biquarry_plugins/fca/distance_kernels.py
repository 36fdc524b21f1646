"""Matching the vertices and edges of two lattices."""

import heapq
from typing import NamedTuple

import numpy as np

from biquarry.kit import Bits, Floats, Ints, kernel
from biquarry.kit.intrinsics import popcount


class Lattices(NamedTuple):
    """The vertices of many lattices in one series, each lattice's from small to large."""

    starts: Ints
    n_parts: Ints
    """Each lattice's vertices and edges."""
    extents: Bits
    sizes: Ints
    keys: Ints
    edge_starts: Ints
    """Where each vertex's edges start in `above`."""
    above: Ints


@kernel
def fill_edit_distances(lattices: Lattices, first: int, xi: float, row: Floats) -> None:
    """The distances of one lattice to all later ones."""
    n_parts = lattices.n_parts
    for second in range(first + 1, len(row)):
        common = _count_common(lattices, first, second, xi)
        row[second] = 1 - common / (n_parts[first] + n_parts[second] - common)


@kernel
def _count_common(lattices: Lattices, first: int, second: int, xi: float) -> int:
    """Match close vertices one to one, best first. Count them, and the edges that they preserve."""
    starts, edge_starts, above = lattices.starts, lattices.edge_starts, lattices.above
    own, other = starts[first], starts[second]
    partner = np.full(starts[first + 1] - own, -1)
    is_taken = np.zeros(starts[second + 1] - other, np.bool_)
    count = 0
    pairs = _close_pairs(lattices, first, second, xi)
    heapq.heapify(pairs)
    while pairs:
        a, b = heapq.heappop(pairs)[3:]
        if partner[a - own] < 0 and not is_taken[b - other]:
            partner[a - own] = b
            is_taken[b - other] = True
            count += 1
    for a in range(own, starts[first + 1]):
        for edge in range(edge_starts[a], edge_starts[a + 1]):
            ends = partner[a - own], partner[above[edge] - own]
            lower, upper = min(ends), max(ends)
            if lower >= 0:
                for other_edge in range(edge_starts[lower], edge_starts[lower + 1]):
                    count += above[other_edge] == upper
    return count


@kernel
def _close_pairs(
    lattices: Lattices, first: int, second: int, xi: float
) -> list[tuple[float, int, int, int, int]]:
    """The pairs of vertices that share at least `xi` of the larger one, each after its rank.

    Ties go by the two sets' keys, taken in no order, which keeps the distance symmetric.
    """
    starts, extents, sizes, keys = lattices.starts, lattices.extents, lattices.sizes, lattices.keys
    words = np.empty(extents.shape[1] + 1, np.uint32)
    smallest, end = starts[second], starts[second + 1]
    pairs = []
    for a in range(starts[first], starts[first + 1]):
        n_words = 0
        for word in range(extents.shape[1]):  # most sets are small, and most words empty
            words[n_words] = word
            n_words += extents[a, word] != 0
        while smallest < end and sizes[smallest] < xi * sizes[a] - 1e-9:
            smallest += 1
        for b in range(smallest, end):
            larger = max(sizes[a], sizes[b])
            needed = xi * larger - 1e-9
            shared = sizes[a]
            if shared < needed:
                break
            for place in range(n_words):
                shared -= popcount(extents[a, words[place]] & ~extents[b, words[place]])
                if shared < needed:
                    break
            if shared >= needed:
                overlap = shared / larger if larger else 1.0
                pairs.append((-overlap, min(keys[a], keys[b]), max(keys[a], keys[b]), a, b))
    return pairs
