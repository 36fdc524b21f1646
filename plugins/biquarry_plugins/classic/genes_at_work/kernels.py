"""The loops of Genes@Work.

`quantiles` is genes x cases: cumulative probabilities among the controls, or -1 for none.
"""

import math

import numpy as np

from biquarry.kit import Floats, Ints, Mask, inline, kernel

_KNOTS = 32  # with more cases than this, the estimate is interpolated
_REACH, _STEPS = 6, 500  # the table of the normal CDF: its range in z, and steps for each unit
_NORMAL = np.array(
    [0.5 * math.erfc(-z / math.sqrt(2)) for z in np.arange(-_REACH, _REACH + 1, 1 / _STEPS)]
)


@kernel
def fill_quantiles(
    cases: Floats, is_seen: Mask, controls: Floats, counts: Ints, quantiles: Floats
) -> None:
    """A Gaussian kernel estimate with Silverman's bandwidth, from each gene's sorted controls."""
    for gene in range(len(cases)):
        own = controls[gene, : counts[gene]]
        columns = np.flatnonzero(is_seen[gene])
        if not len(columns) or len(own) < 2 or own[0] == own[-1]:
            continue
        middle = (own[len(own) * 3 // 4] - own[len(own) // 4]) / 1.34
        width = 0.9 * (min(own.std(), middle) if middle else own.std()) * len(own) ** -0.2
        points = cases[gene][columns]
        if len(points) <= _KNOTS:
            quantiles[gene][columns] = _cumulative(points, own, width)
        else:
            knots = np.sort(points)[np.linspace(0, len(points) - 1, _KNOTS).astype(np.int64)]
            quantiles[gene][columns] = np.interp(points, knots, _cumulative(knots, own, width))


@inline
def _cumulative(points: Floats, controls: Floats, width: float) -> Floats:
    totals, steps = np.empty(len(points)), _STEPS / width
    for place, point in enumerate(points):
        total = 0.0
        for control in controls:
            at = min(max((point - control) * steps + _REACH * _STEPS, 0), 2 * _REACH * _STEPS)
            below = np.uint32(at)
            total += _NORMAL[below] + (at - below) * (_NORMAL[below + 1] - _NORMAL[below])
        totals[place] = total / len(controls)
    return totals


@kernel
def windows(quantiles: Floats, order: Ints, delta: float, least: int) -> Mask:
    """Each gene's maximal sets of at least `least` cases within delta, as rows of one table."""
    spans, ranked = [], np.empty(quantiles.shape[1])
    for gene in range(len(quantiles)):
        end = n_missing = 0
        for place, case in enumerate(order[gene]):
            ranked[place] = quantiles[gene, case]
            n_missing += ranked[place] < 0
        for first in range(n_missing, len(ranked) - least + 1):
            before = end
            while end < len(ranked) and ranked[end] - ranked[first] <= delta:
                end += 1
            if end > before and end - first >= least:
                spans.append((gene, first, end))
    table = np.zeros((len(spans), quantiles.shape[1]), np.bool_)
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
def genes_of(quantiles: Floats, held: Mask, delta: float) -> Ints:
    cases = np.flatnonzero(held)
    return np.array(
        [g for g in range(len(quantiles)) if _is_narrow(quantiles[g], cases, delta)], np.int64
    )


@kernel
def count_genes(quantiles: Floats, sets: Mask, delta: float) -> Ints:
    """The genes of each set. Three of its cases, read along the genes, rule most of them out."""
    counts, transposed = np.zeros(len(sets), np.int64), quantiles.T.copy()
    likely = np.empty(len(quantiles), np.int64)
    for number, held in enumerate(sets):
        cases, n_likely = np.flatnonzero(held), 0
        a, b, c = transposed[cases[0]], transposed[cases[len(cases) // 2]], transposed[cases[-1]]
        for gene in range(len(likely)):
            likely[np.uint64(n_likely)] = gene
            low = min(a[gene], b[gene], c[gene])
            n_likely += (max(a[gene], b[gene], c[gene]) - low <= delta) & (low >= 0)
        for gene in likely[:n_likely]:
            counts[number] += _is_narrow(quantiles[gene], cases, delta)
    return counts


@kernel
def without_worst_case(quantiles: Floats, sets: Mask, delta: float) -> Mask:
    """Each set, less the case that alone keeps most genes out."""
    fewer = sets.copy()
    for held in fewer:
        cases, blame = np.flatnonzero(held), np.zeros(len(held))
        for gene in range(len(quantiles)):
            low = second_low = 2.0
            high = second_high = -2.0
            for case in cases:
                quantile = quantiles[gene, case]
                low, second_low = min(low, quantile), min(second_low, max(low, quantile))
                high, second_high = max(high, quantile), max(second_high, min(high, quantile))
                if second_high - second_low > delta:
                    break
            is_low_alone = high - second_low <= delta and second_low >= 0
            is_high_alone = second_high - low <= delta and low >= 0
            if high - low > delta and (is_low_alone or is_high_alone):
                for case in cases:
                    quantile = quantiles[gene, case]
                    blame[case] += (
                        is_low_alone if quantile == low else is_high_alone and quantile == high
                    )
        held[cases[blame[cases].argmax()]] = False
    return fewer


@kernel
def is_full(quantiles: Floats, held: Mask, delta: float) -> bool:
    """Whether no further case suits all these genes."""
    cases = np.append(0, np.flatnonzero(held))
    for case in np.flatnonzero(~held):
        cases[0], gene = case, 0
        while gene < len(quantiles) and _is_narrow(quantiles[gene], cases, delta):
            gene += 1
        if gene == len(quantiles):
            return False
    return True
