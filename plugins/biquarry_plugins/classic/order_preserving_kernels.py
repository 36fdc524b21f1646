"""The loops of the search for shared orders. An order lists conditions from low to high."""

import math

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel

_AGREEING, _BY_CHANCE = 0.93, 0.55  # the genes that keep the order of two neighbours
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

    No value may lie more than `tolerance` under an earlier one. A flat gene, whose range is within a
    few tolerances, would follow any order, and gets 0.
    """
    n_genes = turned.shape[1]
    lengths, signs = np.zeros(n_genes, np.int64), np.ones(n_genes, np.float32)
    for first in range(0, n_genes, 256):
        block = turned[:, first : first + 256][order]
        width = block.shape[1]
        rise = np.zeros(width, np.float32)
        for place in range(len(order)):
            rise += block[place] * np.float32(place - (len(order) - 1) / 2)
        block *= np.sign(rise)
        peaks = np.full((len(order) + 1, width), _FAR)  # the lowest peak of a chain of each length
        peaks[0] = -_FAR
        for place, line in enumerate(block):
            for length in range(place, -1, -1):
                shorter, longer = peaks[length], peaks[length + 1]
                for gene in range(width):
                    peak = (
                        max(shorter[gene], line[gene])
                        if shorter[gene] <= line[gene] + tolerance
                        else _FAR
                    )
                    longer[gene] = min(longer[gene], peak)
        for gene in range(width):
            if np.ptp(block[:, gene]) > 4 * tolerance:
                lengths[first + gene] = np.count_nonzero(peaks[1:, gene] < _FAR)
                signs[first + gene] = -1 if rise[gene] < 0 else 1
    return lengths, signs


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
