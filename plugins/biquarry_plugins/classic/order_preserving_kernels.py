"""The loops of the search for shared orders. An order lists conditions from low to high."""

import math

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel

_AGREEING, _BY_CHANCE = 0.93, 0.55  # the genes that keep the order of two neighbours
_LANES = 256
_FAR = np.float32(1e30)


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
def best_partners(
    orders: Ints, ranks: Ints, first: int, shifts: Ints, partners: Ints, lengths: Ints
) -> None:
    """For the genes from `first` on, the one at these shifts with the longest order in common."""
    tops, piles = np.empty((2, orders.shape[1]), np.int32)
    for place in range(len(partners)):
        for shift in shifts:
            other = (first + place + shift) % len(orders)
            for sign in (1, -1):
                length = _piles(orders[first + place], ranks[other], sign, tops, piles)
                if length > lengths[place]:
                    partners[place], lengths[place] = other, length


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
def chain_lengths(turned: Floats, order: Ints, tolerance: float) -> tuple[Ints, Floats]:
    """For each gene, the most of its values that follow the order or its reverse, and which.

    No value may lie more than `tolerance` under an earlier one. A flat gene, whose range is within
    a few tolerances, would follow any order, and gets 0.
    """
    most_gaps = max(len(order) // 2, 12)  # a chain with more is of no interest
    n_genes, slack = turned.shape[1], np.float32(tolerance)
    rise, low, high = (
        np.zeros(n_genes, np.float32),
        turned[order[0]].copy(),
        turned[order[0]].copy(),
    )
    for place in range(len(order)):
        line, weight = turned[order[place]], np.float32(place - (len(order) - 1) / 2)
        for gene in range(n_genes):
            rise[gene] += weight * line[gene]
            low[gene], high[gene] = min(low[gene], line[gene]), max(high[gene], line[gene])
    lengths, signs = np.zeros(n_genes, np.int64), np.where(rise < 0, -1, 1).astype(np.float32)
    # Many genes at a time, so that the loops vectorise: the lowest peak of a chain of each length.
    peaks, after = np.empty((2, len(order) + 1, _LANES), np.float32)
    for first in range(0, n_genes, _LANES):
        part = slice(first, first + _LANES)
        for table in (peaks, after):
            table[0], table[1:] = -_FAR, _FAR
        for place in range(len(order)):
            line = turned[order[place], part] * signs[part]
            for length in range(max(place - most_gaps, 0), place + 1):
                shorter, longer = np.uint64(length), np.uint64(length + 1)
                for gene in range(len(line)):
                    before, value = peaks[shorter, gene], line[gene]
                    peak = max(max(before, value), _FAR if before > value + slack else -_FAR)
                    after[longer, gene] = min(peaks[longer, gene], peak)
            peaks, after = after, peaks
        for length in range(1, len(peaks)):
            for gene in range(len(line)):
                if peaks[length, gene] < _FAR:
                    lengths[first + gene] = length
    return lengths * (high - low > 4 * slack), signs


@kernel
def best_order(values: Floats, order: Ints, tolerance: float) -> Ints:
    """The chain of conditions on whose neighbours these genes agree most, beyond its cost."""
    n_genes, n_conditions = values.shape
    # Each value's place among its gene's values in the present order. True conditions agree on it.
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
    return shortlist[np.array(chain[::-1])]
