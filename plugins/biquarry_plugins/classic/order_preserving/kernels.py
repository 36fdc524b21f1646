"""The loops of the search for shared orders. An order lists conditions from low to high."""

import math

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel

_AGREEING, _BY_CHANCE = 0.93, 0.55  # the share of genes with two neighbours in order
_LANES = 256
_FAR, _NO_RANK = np.float32(1e30), np.int32(2**30)


@inline
def _piles(order: Ints, ranks: Ints, sign: int, tops: Ints, piles: Ints) -> int:
    """Patience sorting: the length of the longest rise of `sign * ranks` along `order`."""
    n_piles = 0
    for place in range(len(order)):
        rank, pile = sign * ranks[order[place]], 0
        for other in range(n_piles):
            pile += tops[other] < rank
        tops[pile], piles[place] = rank, pile
        n_piles = max(n_piles, pile + 1)
    return n_piles


@kernel
def best_partners(orders: Ints, ranks: Ints, first: int, count: int, found: Ints) -> None:
    """For the genes from `first` on: which of the next `count` has the longest order in common.

    `ranks` is conditions x genes, and wraps around. This is patience sorting for all the partners
    at once. A row of `found` gets the partner and the length.
    """
    n_genes, n_conditions = orders.shape
    tops = np.empty((n_conditions + 2, count), np.int32)
    tops[0] = -1
    for gene in range(first, first + len(found)):
        for order in (orders[gene][::1], orders[gene][::-1]):
            n_piles = 1
            _fill(tops[1], _NO_RANK)
            for condition in order:
                line = ranks[condition, gene + 1 :]
                for pile in range(n_piles, 0, -1):
                    _lay(line, tops[pile - 1], tops[pile])
                if _least(tops[n_piles]) < _NO_RANK:
                    n_piles += 1
                    _fill(tops[n_piles], _NO_RANK)
            if n_piles - 1 > found[gene - first, 1]:
                partner = (tops[n_piles - 1] < _NO_RANK).argmax()
                found[gene - first, 0] = (gene + 1 + partner) % n_genes
                found[gene - first, 1] = n_piles - 1


@inline
def _lay(ranks: Ints, before: Ints, tops: Ints) -> None:
    """Put each partner's rank on a pile, if that lowers its top and the pile before is lower."""
    for other in range(len(tops)):
        rank = ranks[other]
        tops[other] = min(
            tops[other], max(rank, _NO_RANK if before[other] >= rank else np.int32(0))
        )


@inline
def _fill(line: Ints | Floats, value: int | np.int32 | np.float32) -> None:
    for place in range(len(line)):
        line[place] = value


@inline
def _least(line: Ints) -> int:
    least = line[0]
    for place in range(len(line)):
        least = min(least, line[place])
    return int(least)


@kernel
def common_order(order: Ints, ranks: Ints) -> Ints:
    """The longest part of one gene's order that another follows, or reverses."""
    tops, piles = np.empty((2, len(order)), np.int32)
    sign = (
        1 if _piles(order, ranks, 1, tops, piles) >= _piles(order, ranks, -1, tops, piles) else -1
    )
    common = np.empty(_piles(order, ranks, sign, tops, piles), np.int64)
    pile = len(common) - 1
    for place in range(len(order) - 1, -1, -1):
        if piles[place] == pile:
            common[pile] = order[place]
            pile -= 1
    return common


@kernel
def chain_lengths(transposed: Floats, order: Ints, tolerance: float) -> tuple[Ints, Floats]:
    """For each gene, the most of its values that follow the order or its reverse, and which.

    No value may lie more than `tolerance` under an earlier one. A flat gene, whose range is within
    a few tolerances, would follow any order, and gets 0.
    """
    most_gaps = max(len(order) // 2, 12)  # a chain with more is of no interest
    n_genes, slack = transposed.shape[1], np.float32(tolerance)
    lengths, signs = np.empty(n_genes, np.int32), np.empty(n_genes, np.float32)
    # Many genes at a time, so that the loops vectorise: the lowest peak of a chain of each length.
    # Two tables take turns, since a store in place would become a slow masked one.
    peaks, after = np.empty((2, len(order) + 1, _LANES), np.float32)
    work = np.empty((3, _LANES), np.float32)
    for first in range(0, n_genes, _LANES):
        part = slice(first, first + _LANES)
        longest, sides, signed, low, high = lengths[part], signs[part], work[0], work[1], work[2]
        _fill_trends(transposed, order, part, sides, low, high)
        _fill(peaks[0], -_FAR)
        _fill(after[0], -_FAR)
        for place in range(len(order)):
            line = transposed[order[place], part]
            for gene in range(len(line)):
                signed[gene], peaks[place + 1, gene] = line[gene] * sides[gene], _FAR
            for length in range(max(place - most_gaps, 0), place + 1):
                shorter, longer = np.uint64(length), np.uint64(length + 1)
                for gene in range(len(line)):
                    before, value = peaks[shorter, gene], signed[gene]
                    peak = max(max(before, value), _FAR if before > value + slack else -_FAR)
                    after[longer, gene] = min(peaks[longer, gene], peak)
            peaks, after = after, peaks
        _fill(longest, 0)
        for length in range(1, len(peaks)):
            for gene in range(len(longest)):
                counts = (peaks[length, gene] < _FAR) & (high[gene] - low[gene] > 4 * slack)
                longest[gene] = max(longest[gene], np.int32(length if counts else 0))
    return lengths, signs


@inline
def _fill_trends(
    transposed: Floats, order: Ints, part: slice, signs: Floats, low: Floats, high: Floats
) -> None:
    """Whether some genes rise or fall along the order, and their extremes in it."""
    _fill(signs, 0)
    _fill(low, _FAR)
    _fill(high, -_FAR)
    for place in range(len(order)):
        line, weight = transposed[order[place], part], np.float32(place - (len(order) - 1) / 2)
        for gene in range(len(line)):
            value = line[gene]
            signs[gene] += weight * value
            low[gene], high[gene] = min(low[gene], value), max(high[gene], value)
    for gene in range(len(signs)):
        signs[gene] = -1 if signs[gene] < 0 else 1


@kernel
def best_order(values: Floats, order: Ints, tolerance: float) -> Ints:
    """The order of conditions that these genes support best, with a penalty on its length."""
    n_genes, n_conditions = values.shape
    # Each value's rank among its gene's values in the present order. In a condition that belongs
    # to the pattern, all genes have about the same rank.
    places = np.zeros((n_conditions, n_genes), np.float32)
    for gene, line in enumerate(values):
        places[:, gene] = np.searchsorted(np.sort(line[order]), line)
    means = np.array([own.mean() for own in places]) + 1e-3 * values.sum(axis=0) / n_genes
    shortlist = np.argsort(np.array([own.var() for own in places]))[: 2 * len(order) + 20]
    shortlist = shortlist[np.argsort(means[shortlist])]
    lines = values.T[shortlist]
    kept, broken = math.log(_AGREEING / _BY_CHANCE), math.log((1 - _AGREEING) / (1 - _BY_CHANCE))
    cost = 0.5 * math.log(n_conditions / len(order))
    totals, before = np.zeros(len(lines)), np.full(len(lines), -1)
    for later in range(len(lines)):
        for earlier in range(later):
            agreeing = 0
            for gene in range(n_genes):
                agreeing += lines[earlier, gene] <= lines[later, gene] + tolerance
            total = totals[earlier] + agreeing * kept + (n_genes - agreeing) * broken - cost
            if total > totals[later]:
                totals[later], before[later] = total, earlier
    chain = [totals.argmax()]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    longest: Ints = shortlist[np.array(chain[::-1])]
    return longest
