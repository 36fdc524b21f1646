"""The loops of Genes@Work. `shares` is genes x cases: cumulative probabilities, or -1 for none."""

import math

import numpy as np

from biquarry.kit import Floats, Ints, Mask, inline, kernel

_KNOTS = 32  # with more cases than this, the estimate is interpolated


@kernel
def fill_shares(
    cases: Floats, is_seen: Mask, controls: Floats, counts: Ints, shares: Floats
) -> None:
    """A Gaussian kernel estimate with Silverman's bandwidth, from each gene's sorted controls."""
    for gene in range(len(cases)):
        own, columns = controls[gene, : counts[gene]], np.flatnonzero(is_seen[gene])
        if not len(columns) or len(own) < 2 or own[0] == own[-1]:
            continue
        middle = (own[len(own) * 3 // 4] - own[len(own) // 4]) / 1.34
        width = 0.9 * (min(own.std(), middle) if middle else own.std()) * len(own) ** -0.2
        points = cases[gene][columns]
        if len(points) <= _KNOTS:
            shares[gene][columns] = _cumulative(points, own, width)
        else:
            knots = np.sort(points)[np.linspace(0, len(points) - 1, _KNOTS).astype(np.int64)]
            shares[gene][columns] = np.interp(points, knots, _cumulative(knots, own, width))


@inline
def _cumulative(points: Floats, controls: Floats, width: float) -> Floats:
    totals = np.searchsorted(controls, points - 6 * width).astype(np.float64)
    for place, end in enumerate(np.searchsorted(controls, points + 6 * width)):
        for control in controls[int(totals[place]) : end]:
            totals[place] += 0.5 * math.erfc((control - points[place]) / (width * math.sqrt(2)))
    return totals / len(controls)


@kernel
def windows(shares: Floats, order: Ints, delta: float, least: int) -> Mask:
    """Each gene's maximal sets of at least `least` cases within delta, as rows of one table."""
    spans = []
    for gene in range(len(shares)):
        ranked, end = shares[gene][order[gene]], 0
        for first in range(np.count_nonzero(ranked < 0), len(ranked) - least + 1):
            before = end
            while end < len(ranked) and ranked[end] - ranked[first] <= delta:
                end += 1
            if end > before and end - first >= least:
                spans.append((gene, first, end))
    table = np.zeros((len(spans), shares.shape[1]), np.bool_)
    for row, (gene, first, end) in enumerate(spans):
        table[row][order[gene, first:end]] = True
    return table


@inline
def _is_narrow(line: Floats, cases: Ints, delta: float) -> bool:
    low = high = line[cases[0]]
    for case in cases:
        low, high = min(low, line[case]), max(high, line[case])
        if high - low > delta:
            return False
    return bool(low >= 0)


@kernel
def genes_of(shares: Floats, held: Mask, delta: float) -> Ints:
    cases = np.flatnonzero(held)
    return np.array(
        [g for g in range(len(shares)) if _is_narrow(shares[g], cases, delta)], np.int64
    )


@kernel
def count_genes(shares: Floats, sets: Mask, delta: float) -> Ints:
    counts, members = np.zeros(len(sets), np.int64), [np.flatnonzero(held) for held in sets]
    for line in shares:
        for number, cases in enumerate(members):
            counts[number] += _is_narrow(line, cases, delta)
    return counts


@kernel
def without_worst_case(shares: Floats, sets: Mask, delta: float) -> Mask:
    """Each set, less the case that alone keeps most genes out."""
    fewer = sets.copy()
    for held in fewer:
        cases, blame = np.flatnonzero(held), np.zeros(len(held))
        half = len(cases) // 2
        for line in shares:
            if _is_narrow(line, cases[:half], delta) or _is_narrow(line, cases[half:], delta):
                ranked = cases[np.argsort(line[cases])]
                blame[ranked[0]] += _is_narrow(line, ranked[1:], delta)
                blame[ranked[-1]] += _is_narrow(line, ranked[:-1], delta)
                if _is_narrow(line, cases, delta):
                    blame[ranked[0]] -= 1
                    blame[ranked[-1]] -= 1
        held[cases[blame[cases].argmax()]] = False
    return fewer


@kernel
def is_full(shares: Floats, held: Mask, delta: float) -> bool:
    """Whether no further case suits all these genes."""
    cases = np.append(0, np.flatnonzero(held))
    for case in np.flatnonzero(~held):
        cases[0], gene = case, 0
        while gene < len(shares) and _is_narrow(shares[gene], cases, delta):
            gene += 1
        if gene == len(shares):
            return False
    return True
