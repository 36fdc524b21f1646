"""The range support, and the loops that call it (Gupta, Rao and Kumar 2011, Methods).

Every array runs along the conditions, so that each step is one vectorised loop with no branch.
`ranked[i]` is the i-th smallest value of a set's genes in each condition, from 1; the rows before
and after are -BOUND and BOUND. A condition's anchor is the value nearest zero in its largest
coherent subset, or 0 where it does not support the set. Missing values are 0: never coherent.
`allowed[k]` is the number of errors that a set of k genes may have in a condition.
"""

import numpy as np

from biquarry.kit import Bits, Floats, Ints, aligned_zeros, inline, kernel

BOUND = np.float32(2)  # values are scaled into [-1, 1]
ZERO = np.float32(0)
BIT = np.uint32(1) << np.arange(32, dtype=np.uint32)
Real = np.float32


@inline
def _contribution(low: Real, high: Real, ratio: Real) -> Real:
    """The smallest magnitude of the values from `low` to `high` if they are coherent, else 0."""
    near, far = max(low, -high), max(high, -low)
    return near if far <= near * ratio else ZERO


@inline
def _anchor(
    ranked: Floats, size: int, c: int, value: Real, errors: int, ratio: Real
) -> tuple[Real, Real]:
    """The magnitude and the side of condition c's anchor, for `size` ranked genes and one more.

    A coherent subset is a run of ranks. Longer runs come later, and overrule shorter ones.
    """
    magnitude = side = ZERO
    for left_out in range(errors, -1, -1):
        best = best_side = ZERO
        for below in range(left_out + 1):
            above = left_out - below
            low = min(value, ranked[1 + below, c])
            low = max(low, ranked[below, c]) if below else low
            high = max(value, ranked[size - above, c])
            high = min(high, ranked[size + 1 - above, c]) if above else high
            found = _contribution(low, high, ratio)
            best, best_side = max(best, found), low if found >= best else best_side
        magnitude, side = (best, best_side) if best > 0 else (magnitude, side)
    return magnitude, side


@inline
def _sweep(
    ranked: Floats, size: int, gene: Floats, errors: int, ratio: Real, anchors: Floats | None
) -> Real:
    total = ZERO
    for c in range(len(gene)):
        magnitude, side = _anchor(ranked, size, c, gene[c], errors, ratio)
        total += magnitude
        if anchors is not None:
            anchors[c] = magnitude if side > 0 else -magnitude
    return total


@inline
def _support(
    ranked: Floats, size: int, gene: Floats, errors: int, ratio: Real, anchors: Floats | None
) -> Real:
    """The range support of `size` ranked genes and one more, and their anchors if asked for."""
    # With a constant number of errors the runs unroll, and the loop over conditions vectorises.
    if errors == 0:
        return _sweep(ranked, size, gene, 0, ratio, anchors)
    if errors == 1:
        return _sweep(ranked, size, gene, 1, ratio, anchors)
    if errors == 2:
        return _sweep(ranked, size, gene, 2, ratio, anchors)
    if errors == 3:
        return _sweep(ranked, size, gene, 3, ratio, anchors)
    return _sweep(ranked, size, gene, errors, ratio, anchors)


def empty_stack(values: Floats, depth: int) -> Floats:
    """Room for the ranked values of a set's first 0, 1, ... `depth` genes."""
    stack = aligned_zeros(depth + 1, depth + 2, values.shape[1])
    stack[:, 0], stack[:, 1:] = -BOUND, BOUND
    return stack


@inline
def _restack(stack: Floats, values: Floats, genes: Ints, previous: Ints) -> None:
    """Make a stack that holds the `previous` genes hold `genes`, redoing only what differs."""
    same = 0
    while same < min(len(genes), len(previous)) and genes[same] == previous[same]:
        same += 1
    for size in range(same, len(genes)):
        gene = genes[size]
        for rank in range(1, size + 2):
            for c in range(values.shape[1]):
                lifted = max(stack[size, rank - 1, c], values[gene, c])
                stack[size + 1, rank, c] = min(lifted, stack[size, rank, c])


@kernel
def join(
    values: Floats,
    allowed: Ints,
    ratio: Real,
    min_support: float,
    sets: Ints,
    class_ends: Ints,
    rows: Ints,
    stack: Floats,
    pairs: Ints,
    supports: Floats,
) -> int:
    """Join each set of `rows` with the later sets of its class, which differ in the last gene only.

    Writes the two rows and the support of each valid union, and returns how many there are.
    """
    size = sets.shape[1]
    errors = allowed[size + 1]
    ranked, previous, found = stack[size], sets[0, :0], 0
    for row in rows:
        _restack(stack, values, sets[row], previous)
        previous = sets[row]
        for other in range(row + 1, class_ends[row]):
            support = _support(ranked, size, values[sets[other, size - 1]], errors, ratio, None)
            if support >= min_support:
                pairs[0, found], pairs[1, found], supports[found] = row, other, support
                found += 1
    return found


@inline
def _bounds(anchors: Floats, ratio: Real, lows: Floats, highs: Floats) -> None:
    """The range of each condition's coherent subset. Without support, nothing lies outside it."""
    for c in range(len(anchors)):
        near, far = anchors[c], anchors[c] * ratio
        lows[c] = min(near, far) if near != 0 else -BOUND
        highs[c] = max(near, far) if near != 0 else BOUND


@inline
def _outside(gene: Floats, lows: Floats, highs: Floats, word: int) -> np.uint32:
    """The bits of those among a word's 32 values that lie outside their range."""
    bits = np.uint32(0)
    for bit in range(32):
        c = np.uint64(32 * word + bit)
        outside = (gene[c] < lows[c]) | (gene[c] > highs[c])
        bits = np.uint32(bits | (BIT[bit] if outside else np.uint32(0)))
    return bits


@kernel
def mark(
    values: Floats,
    ratio: Real,
    genes: Ints,
    anchors: Floats,
    work: Floats,
    conditions: Bits,
    error_entries: Bits,
) -> None:
    """Set the bits of one set's supporting conditions, and of the errors of the `genes` given."""
    lows, highs, zeros = work[0], work[1], work[2]
    if len(genes):
        _bounds(anchors, ratio, lows, highs)
    for word in range(len(anchors) // 32):
        conditions[word] = _outside(anchors, zeros, zeros, word)
        for place in range(len(genes)):
            error_entries[place, word] = _outside(values[genes[place]], lows, highs, word)


@kernel
def mark_entries(
    values: Floats,
    allowed: Ints,
    ratio: Real,
    offsets: Ints,
    genes: Ints,
    stack: Floats,
    conditions: Bits,
    error_entries: Bits,
) -> None:
    """Set the bits of each set's supporting conditions and of its errors."""
    anchors = np.empty(values.shape[1], np.float32)
    work = np.zeros((3, values.shape[1]), np.float32)
    previous = genes[:0]
    for number in range(len(offsets) - 1):
        first, last = offsets[number], offsets[number + 1] - 1
        size = last - first
        errors = allowed[size + 1]
        _restack(stack, values, genes[first:last], previous)
        previous = genes[first:last]
        _support(stack[size], size, values[genes[last]], errors, ratio, anchors)
        may_err = genes[first : last + 1 if errors else first]
        mark(values, ratio, may_err, anchors, work, conditions[number], error_entries[first:])
