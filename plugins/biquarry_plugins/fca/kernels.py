"""Matching the vertices and edges of two lattices."""

import numpy as np

from biquarry.kit import Bits, Ints, kernel
from biquarry.kit.intrinsics import popcount


@kernel
def close_pairs(
    first: Bits, second: Bits, sizes: Ints, other_sizes: Ints, xi: float, found: Ints
) -> int:
    """The pairs of gene sets that share at least `xi` of the larger one, with the genes shared.

    Returns how many there are, which may be more than `found` took.
    """
    count = 0
    for a in range(len(first)):
        for b in range(len(second)):
            needed = xi * max(sizes[a], other_sizes[b]) - 1e-9
            if min(sizes[a], other_sizes[b]) >= needed:
                shared = 0
                for word in range(first.shape[1]):
                    shared += popcount(first[a, word] & second[b, word])
                if shared >= needed:
                    if count < len(found):
                        found[count, 0], found[count, 1], found[count, 2] = a, b, shared
                    count += 1
    return count


@kernel
def count_common(pairs: Ints, n_first: int, edges: Ints, joined: Bits) -> int:
    """Match the pairs one to one, in their order. Count them, and the edges that they preserve."""
    partner, is_taken, count = np.full(n_first, -1), np.zeros(len(joined), np.bool_), 0
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if partner[a] < 0 and not is_taken[b]:
            partner[a], is_taken[b], count = b, True, count + 1
    for row in range(len(edges)):
        a, b = partner[edges[row, 0]], partner[edges[row, 1]]
        if a >= 0 and b >= 0:
            count += popcount(joined[a, b >> 6] >> np.uint64(b & 63) & np.uint64(1))
    return count
