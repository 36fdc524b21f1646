"""The counting kernels of FMACA.

R = I / H is the interdependence redundancy of two variables: their mutual information I divided by
their joint entropy H. `xlogx[c]` is c ln c, and a code of -1 is a missing value.
"""

import numpy as np

from biquarry.kit import Bits, Floats, Ints, inline, kernel
from biquarry.kit.intrinsics import popcount


@inline
def _redundancy(rows: float, columns: float, entries: float, n: int, xlogx: Floats) -> float:
    """R of a contingency table of `n` samples.

    `rows`, `columns` and `entries` are the sums of c ln c over its row totals, its column totals
    and its entries.
    """
    joint = xlogx[n] - entries
    return max(float((xlogx[n] - rows - columns + entries) / joint), 0.0) if joint > 1e-9 else 0.0


@kernel
def fill_interdependence(
    codes: Ints, bits: Bits, genes: Ints, first_other: int, xlogx: Floats, found: Floats
) -> None:
    """R of each of `genes` with every gene from `first_other` on, over the samples that both have.

    `bits[g, level]` marks the samples in which gene g has that level. With few levels, the
    contingency table is counted by intersecting these bits. With many, a pass over the samples is
    faster.
    """
    n_levels, n_words = bits.shape[1], bits.shape[2]
    by_bits = n_levels * n_levels * n_words < 2 * codes.shape[1]
    table, totals = np.zeros((n_levels + 1, n_levels + 1), np.int64), np.zeros(n_levels, np.int64)
    for other in range(first_other, len(codes)):
        for place, gene in enumerate(genes):
            if not by_bits:
                table[:] = 0
                for sample in range(codes.shape[1]):
                    table[codes[gene, sample] + 1, codes[other, sample] + 1] += 1
            n, rows, columns, entries = 0, 0.0, 0.0, 0.0
            for a in range(n_levels):
                total = 0
                for b in range(n_levels):
                    count = 0 if by_bits else table[a + 1, b + 1]
                    for word in range(n_words if by_bits else 0):
                        count += popcount(bits[gene, a, word] & bits[other, b, word])
                    entries += xlogx[np.uint64(count)]
                    total += count
                    totals[b] = count + (totals[b] if a else 0)
                rows += xlogx[np.uint64(total)]
                n += total
            for b in range(n_levels):
                columns += xlogx[np.uint64(totals[b])]
            found[place, other - first_other] = _redundancy(rows, columns, entries, n, xlogx)


@kernel
def fill_multiple_redundancy(table: Ints, members: Ints, totals: Ints) -> None:
    """For each member of a cluster, the sum of its row of the table over the other members."""
    for gene in members:
        row, total = table[gene], 0
        for other in members:
            total += row[np.uint32(other)]
        totals[gene] = total - row[gene]


@inline
def _interval(below: Ints, start: int, end: int, xlogx: Floats) -> tuple[float, float]:
    """For one interval: c ln c of its number of samples, and the sum of c ln c over its classes."""
    size, entries = 0, 0.0
    for label in range(below.shape[1]):
        count = below[end, label] - below[start, label]
        size, entries = size + count, entries + xlogx[np.uint64(count)]
    return float(xlogx[np.uint64(size)]), entries


@kernel
def best_partition(
    below: Ints, max_intervals: int, min_size: int, xlogx: Floats, cuts: Ints
) -> tuple[int, float]:
    """Cut a gene's values into the intervals that have the highest R with the classes (OCDD).

    `below[i]` counts the samples of each class before the i-th possible cut. The chosen cuts are
    written to `cuts`, and their number and R are returned.

    Each round maximises I - lambda H, which is a sum over intervals, by dynamic programming. It
    then sets lambda to the R found, until R stops rising. If `max_intervals` is 0, the number of
    intervals is unbounded, and the table of scores needs only one layer.
    """
    last, n_layers = len(below) - 1, max(max_intervals, 1)
    sizes = np.zeros(len(below), np.int64)
    for place in range(len(below)):
        for label in range(below.shape[1]):
            sizes[place] += below[place, label]
    scores, starts = np.zeros((n_layers, last + 1)), np.zeros((n_layers, last + 1), np.int64)
    classes, trial = _interval(below, 0, last, xlogx)[1], cuts.copy()
    n_cuts, best = 0, 0.0
    while True:
        for end in range(1, last + 1):
            whole, entries = _interval(below, 0, end, xlogx)
            for layer in range(n_layers):  # layer k has at most k + 1 intervals
                scores[layer, end], starts[layer, end] = (1 + best) * entries - whole, 0
            for start in range(1, end):
                if sizes[start] >= min_size and sizes[end] - sizes[start] >= min_size:
                    whole, entries = _interval(below, start, end, xlogx)
                    for layer in range(1 if max_intervals else 0, n_layers):
                        score = scores[max(layer - 1, 0), start] + (1 + best) * entries - whole
                        if score > scores[layer, end] + 1e-9:
                            scores[layer, end], starts[layer, end] = score, start
        end, layer, count, rows, joint = last, n_layers - 1, 0, 0.0, 0.0
        while end:
            whole, entries = _interval(below, starts[layer, end], end, xlogx)
            end, layer = starts[layer, end], max(layer - 1, 0)
            rows, joint, trial[count], count = rows + whole, joint + entries, end, count + 1
        found = _redundancy(rows, classes, joint, sizes[last], xlogx)
        if found <= best + 1e-12:
            return n_cuts, best
        n_cuts, best = count - 1, found
        for place in range(n_cuts):
            cuts[place] = trial[n_cuts - 1 - place]


@inline
def _expectation(holds: Bits, event: Ints, order: int, known: Bits) -> tuple[float, float]:
    """The mean and variance of an event's count if its genes are independent.

    Only the samples in which none of its genes is missing are counted.
    """
    n = 0
    for word in range(known.shape[1]):
        n += popcount(known[order, word])
    product, spread = 1.0, 1.0
    for place in range(order):
        margin = 0
        for word in range(known.shape[1]):
            margin += popcount(holds[event[place], word] & known[order, word])
        if not margin:
            return 0.0, 0.0
        product, spread = product * margin / n, spread + n / margin - 1
    return n * product, n * product * (1 - product * spread)


@kernel
def find_events(
    holds: Bits,
    seen: Bits,
    next_gene: Ints,
    first: int,
    min_expected: float,
    threshold: float,
    events: Ints,
    residuals: Floats,
) -> int:
    """Find the events that start with the item `first` and depart from independence.

    An item is a gene in one interval. An event is a combination of items of different genes. It is
    kept if its expected count is at least `min_expected`, and its absolute adjusted residual at
    least `threshold`. `holds` marks the samples that have each item, and `seen` those in which its
    gene is not missing. Items are sorted by gene, and `next_gene[i]` is the first item of the gene
    after that of item i.

    Each row of `events` gets an event's items, padded with -1. Returns the number of events found.
    If that exceeds the rows of `events`, the rest were not stored.
    """
    max_order, n_words = events.shape[1], holds.shape[1]
    event = np.zeros(max_order + 1, np.int64)
    both = np.empty((max_order + 1, n_words), np.uint64)
    known = np.empty((max_order + 1, n_words), np.uint64)
    for word in range(n_words):
        both[1, word], known[1, word] = holds[first, word], seen[first, word]
    event[0], event[1], order, count = first, next_gene[first], 2, 0
    while order > 1:
        item = event[order - 1]
        if item == len(holds):
            order -= 1
            event[order - 1] += 1
            continue
        observed = 0
        for word in range(n_words):
            both[order, word] = both[order - 1, word] & holds[item, word]
            known[order, word] = known[order - 1, word] & seen[item, word]
            observed += popcount(both[order, word])
        expected, variance = _expectation(holds, event, order, known)
        is_testable = expected >= min_expected - 1e-9 and variance > 1e-9
        if is_testable and (observed - expected) ** 2 >= threshold**2 * variance:
            if count < len(events):
                for place in range(max_order):
                    events[count, place] = event[place] if place < order else -1
                residuals[count] = (observed - expected) / np.sqrt(variance)
            count += 1
        if is_testable and order < max_order:
            event[order], order = next_gene[item], order + 1
        else:
            event[order - 1] += 1
    return count
