"""The kernels of selection.py."""

from typing import NamedTuple

import numpy as np

from biquarry.kit.intrinsics import lowest_bit, popcount
from biquarry.kit.jit import kernel
from biquarry.model.arrays import Bits, Ints, Mask


class Sets(NamedTuple):
    """Patterns as plain arrays."""

    offsets: Ints
    genes: Ints
    conditions: Bits
    areas: Ints


class Taken(NamedTuple):
    """The patterns taken so far, with a linked list for each gene of those that hold it."""

    numbers: Ints
    first_link: Ints  # by gene; -1 ends a list
    links: Ints  # rows of (place in `numbers`, next link)
    used: Ints  # of `numbers` and of `links`

    @staticmethod
    def empty(limit: int, n_genes: int, n_links: int) -> Taken:
        """Room for `limit` patterns. The pages of unused links are never touched."""
        links = np.empty((n_links, 2), np.int64)
        return Taken(np.empty(limit, np.int64), np.full(n_genes, -1), links, np.zeros(2, np.int64))


@kernel
def take_distinct(sets: Sets, order: Ints, max_overlap: float, taken: Taken) -> None:
    """Go on taking each pattern of `order` that overlaps no taken one by more than the share."""
    offsets, genes, conditions, areas = sets
    numbers, first_link, links, used = taken
    shared_genes = np.zeros(len(numbers), np.int64)
    shared_conditions = np.zeros(len(numbers), np.int64)
    counted_for = np.full(len(numbers), -1)
    for number in order:
        if used[0] == len(numbers):
            return
        distinct = True
        for entry in range(offsets[number], offsets[number + 1]):
            link = first_link[genes[entry]]
            while link >= 0 and distinct:
                place, link = links[link, 0], links[link, 1]
                other = numbers[place]
                if counted_for[place] != number:
                    counted_for[place], shared_genes[place], shared_conditions[place] = number, 0, 0
                    for word in range(conditions.shape[1]):
                        both = conditions[number, word] & conditions[other, word]
                        shared_conditions[place] += popcount(both)
                shared_genes[place] += 1
                allowed = max_overlap * min(areas[number], areas[other]) + 1e-9
                distinct = shared_genes[place] * shared_conditions[place] <= allowed
        if distinct:
            for entry in range(offsets[number], offsets[number + 1]):
                links[used[1], 0], links[used[1], 1] = used[0], first_link[genes[entry]]
                first_link[genes[entry]] = used[1]
                used[1] += 1
            numbers[used[0]] = number
            used[0] += 1


@kernel
def take_uncovered(
    offsets: Ints, genes: Ints, conditions: Bits, max_overlap: float, covered: Bits, is_taken: Mask
) -> None:
    """Take each pattern with at most that share of its entries covered, and cover them."""
    for number in range(len(is_taken)):
        rows, n_entries, n_covered = genes[offsets[number] : offsets[number + 1]], 0, 0
        for word in range(conditions.shape[1]):
            n_entries += len(rows) * popcount(conditions[number, word])
            for gene in rows:
                n_covered += popcount(conditions[number, word] & covered[gene, word])
        is_taken[number] = n_covered <= max_overlap * n_entries + 1e-9
        for gene in rows[: len(rows) if is_taken[number] else 0]:
            for word in range(conditions.shape[1]):
                covered[gene, word] |= conditions[number, word]


@kernel
def first_holders(offsets: Ints, items: Ints, asked: Ints, holders: Bits, first: Ints) -> None:
    """For each asked list, the lowest bit that is set in the `holders` of all its items, or -1."""
    common = np.empty(holders.shape[1], np.uint64)
    for place, number in enumerate(asked):
        common[:] = ~np.uint64(0)
        left = ~np.uint64(0)
        for entry in range(offsets[number], offsets[number + 1]):
            left, item = np.uint64(0), items[entry]
            for word in range(len(common)):
                common[word] &= holders[item, word]
                left |= common[word]
            if not left:
                break
        first[place] = -1
        for word in range(len(common) if left else 0):
            if common[word]:
                first[place] = 64 * word + lowest_bit(common[word])
                break
