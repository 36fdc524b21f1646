"""Matching the vertices and edges of two lattices."""

import numpy as np

from biquarry.kit import Bits, Ints, kernel
from biquarry.kit.intrinsics import popcount


@kernel
def close_pairs(
    first: Bits, second: Bits, sizes: Ints, other_sizes: Ints, xi: float, found: Ints
) -> int:
    """The pairs of gene sets that share at least `xi` of the larger one, with the genes shared.

    The second sets are in order of size. Returns how many pairs there are, which may be more than
    `found` took.
    """
    count, words = 0, np.empty(first.shape[1] + 1, np.uint32)
    for a in range(len(first)):
        n_words = 0
        for word in range(first.shape[1]):  # most sets are small, and most words empty
            words[n_words] = word
            n_words += first[a, word] != 0
        for b in range(np.searchsorted(other_sizes, xi * sizes[a] - 1e-9), len(second)):
            needed, shared = xi * max(sizes[a], other_sizes[b]) - 1e-9, sizes[a]
            if shared < needed:
                break
            for place in range(n_words):
                shared -= popcount(first[a, words[place]] & ~second[b, words[place]])
                if shared < needed:
                    break
            if shared >= needed:
                if count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = a, b, shared
                count += 1
    return count


@kernel
def count_common(pairs: Ints, n_first: int, edges: Ints, joined: Bits) -> int:
    """Match the pairs one to one, in their order. Count them, and the edges that they preserve."""
    partner = np.full(n_first, -1)
    is_taken = np.zeros(len(joined), np.bool_)
    count = 0
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if partner[a] < 0 and not is_taken[b]:
            partner[a], is_taken[b], count = b, True, count + 1
    for row in range(len(edges)):
        a, b = partner[edges[row, 0]], partner[edges[row, 1]]
        if a >= 0 and b >= 0:
            count += popcount(joined[a, b >> 6] >> np.uint64(b & 63) & np.uint64(1))
    return count
