"""The exhaustive search of one seed gene. Values are conditions x genes."""

import numpy as np

from biquarry.kit import Bits, Floats, Ints, inline, kernel
from biquarry.kit.intrinsics import lowest_bit, popcount

ONE = np.uint64(1)


@inline
def _count_agreeing(offsets: Floats, anchor: int, epsilon: float, counts: Floats) -> None:
    """For each gene, the conditions in which its offset from the seed is as in the anchor."""
    counts[:] = 0
    at_anchor = offsets[anchor]
    for c in range(len(offsets)):
        line = offsets[c]
        for gene in range(len(counts)):
            counts[gene] += 1.0 if abs(line[gene] - at_anchor[gene]) <= epsilon else 0.0


@inline
def _count_both(a: Bits, row: int, b: Bits, other: int, n_words: int) -> int:
    count = 0
    for word in range(n_words):
        count += popcount(a[row, word] & b[other, word])
    return count


@kernel
def search_seed(
    values: Floats,
    gene: int,
    epsilon: float,
    min_genes: int,
    min_conditions: int,
    max_steps: int,
    conditions: Bits,
    ends: Ints,
    members: Ints,
) -> tuple[int, int, int]:
    """For each anchor condition, the maximal sets of conditions in which `min_genes` genes agree.

    These are the paper's merged rows, found depth first: each condition is kept or left out. A
    missing value is huge, and unlike any other. Returns the biclusters, their genes and the steps,
    which may be more than the arrays took.
    """
    n_conditions, n_genes = values.shape
    offsets, counts = np.empty_like(values), np.empty(n_genes)
    for c in range(n_conditions):
        for other in range(n_genes):
            is_seen = values[c, other] < 2 and values[c, gene] < 2
            offsets[c, other] = values[c, other] - values[c, gene] if is_seen else 16.0 * (c + 1)
    table = np.empty(n_genes, np.int32)
    agree = np.empty((n_conditions, (n_genes + 63) // 64), np.uint64)
    extents = np.empty((n_conditions + 1, agree.shape[1]), np.uint64)
    # For each depth: the genes left, the conditions left out, and what to try next.
    sizes = np.empty(n_conditions + 1, np.int64)
    left_out = np.empty(n_conditions + 1, np.int64)
    stage = np.empty(n_conditions + 1, np.int64)
    n_found = n_members = steps = 0
    for anchor in range(n_conditions):
        _count_agreeing(offsets, anchor, epsilon, counts)
        n_rows = 0
        for other in range(n_genes):
            table[n_rows] = other
            n_rows += (counts[other] >= min_conditions) & (offsets[anchor, other] < 8)
        if n_rows < min_genes:
            continue
        n_words = (n_rows + 63) // 64
        for c in range(n_conditions):
            agree[c, :n_words] = 0
            for row in range(n_rows):
                gap = abs(offsets[c, table[row]] - offsets[anchor, table[row]])
                agree[c, row >> 6] |= np.uint64(gap <= epsilon) << np.uint64(row & 63)
        extents[0, :n_words] = agree[anchor, :n_words]
        depth, sizes[0], left_out[0], stage[0] = 0, n_rows, 0, 0
        while depth >= 0 and steps <= max_steps:
            steps += 1 + n_words // 4
            if depth == n_conditions:
                is_maximal = True
                for c in range(n_conditions):
                    if (
                        stage[c] == 2
                        and _count_both(extents, depth, agree, c, n_words) >= min_genes
                    ):
                        is_maximal = False
                        break
                steps += n_conditions // 4
                if is_maximal:
                    if n_found < len(ends) and n_members + sizes[depth] <= len(members):
                        conditions[n_found] = 0
                        for c in range(n_conditions):
                            is_kept = np.uint64(stage[c] != 2)
                            conditions[n_found, c >> 6] |= is_kept << np.uint64(c & 63)
                        at = n_members
                        for index in range(n_words):
                            word = extents[depth, index]
                            while word:
                                members[at] = table[64 * index + lowest_bit(word)]
                                word, at = word & (word - ONE), at + 1
                        ends[n_found] = at
                    n_found, n_members = n_found + 1, n_members + sizes[depth]
                depth -= 1
            elif stage[depth] == 0:  # keep the condition; if that costs no gene, try nothing else
                size = _count_both(extents, depth, agree, depth, n_words)
                stage[depth] = 3 if size == sizes[depth] else 1
                if size >= min_genes:
                    for index in range(n_words):
                        extents[depth + 1, index] = extents[depth, index] & agree[depth, index]
                    depth += 1
                    sizes[depth], left_out[depth], stage[depth] = size, left_out[depth - 1], 0
            elif stage[depth] == 1 and left_out[depth] < n_conditions - min_conditions:
                stage[depth] = 2
                for index in range(n_words):
                    extents[depth + 1, index] = extents[depth, index]
                depth += 1
                sizes[depth], stage[depth] = sizes[depth - 1], 0
                left_out[depth] = left_out[depth - 1] + 1
            else:
                depth -= 1
    return n_found, n_members, steps
