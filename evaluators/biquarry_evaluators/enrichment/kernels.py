"""The hypergeometric test of gene lists against every gene set that they overlap.

X is the number of hits when a list of `drawn` genes is compared with a set of `size` genes.
`log_factorials[n]` is ln n!, for n from 0 to the number of genes in the universe.
"""

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel


@inline
def _log_pmf(hits: int, size: int, drawn: int, log_factorials: Floats) -> float:
    """The natural logarithm of P(X = hits)."""
    f, total = log_factorials, len(log_factorials) - 1
    inside = f[size] - f[hits] - f[size - hits]
    outside = f[total - size] - f[drawn - hits] - f[total - size - drawn + hits]
    return float(inside + outside - f[total] + f[drawn] + f[total - drawn])


@inline
def _upper_tail(hits: int, size: int, drawn: int, log_factorials: Floats) -> float:
    """P(X >= hits).

    The tail that lies away from the mean is summed, because its terms fall and the sum can stop
    once they are negligible. If that is the lower tail, the result is 1 minus its sum.
    """
    total = len(log_factorials) - 1
    rest = total - size - drawn
    if hits <= -rest:
        return 1.0
    term = terms = 1.0
    if hits * total > size * drawn:
        for x in range(hits, min(size, drawn)):
            term *= (size - x) * (drawn - x) / ((x + 1) * (rest + x + 1))
            terms += term
            if term < 1e-14:
                break
        return min(1.0, float(terms * np.exp(_log_pmf(hits, size, drawn, log_factorials))))
    for x in range(hits - 1, max(0, -rest), -1):
        term *= x * (rest + x) / ((size - x + 1) * (drawn - x + 1))
        terms += term
        if term < 1e-14:
            break
    return float(1 - terms * np.exp(_log_pmf(hits - 1, size, drawn, log_factorials)))


@kernel
def fill_p_values(
    offsets: Ints,
    members: Ints,
    set_offsets: Ints,
    sets_of_gene: Ints,
    sizes: Ints,
    log_factorials: Floats,
    sets: Ints,
    hits: Ints,
    p_values: Floats,
) -> None:
    """For each list, fill a row with the sets that it overlaps, their hits and their p-values.

    List i has the genes `members[offsets[i]:offsets[i + 1]]`, and gene g is in the sets
    `sets_of_gene[set_offsets[g]:set_offsets[g + 1]]`.
    """
    counts = np.zeros(len(sizes), np.int64)
    # Many sets have the same size and few hits, so p-values for 1 to 7 hits are cached by set
    # size. `known_for` holds the length of the list for which each was computed.
    known = np.zeros((len(log_factorials), 8))
    known_for = np.full((len(log_factorials), 8), -1)
    for row in range(len(offsets) - 1):
        drawn, touched = offsets[row + 1] - offsets[row], 0
        for gene in members[offsets[row] : offsets[row + 1]]:
            for number in sets_of_gene[set_offsets[gene] : set_offsets[gene + 1]]:
                sets[row, touched] = number
                touched += counts[number] == 0
                counts[number] += 1
        for place in range(touched):
            number = sets[row, place]
            size, count = sizes[number], counts[number]
            slot = count if count < 8 else 0
            if slot == 0 or known_for[size, slot] != drawn:
                known[size, slot] = _upper_tail(count, size, drawn, log_factorials)
                known_for[size, slot] = drawn
            hits[row, place], p_values[row, place], counts[number] = count, known[size, slot], 0


@kernel
def fill_random_lists(offsets: Ints, uniform: Floats, pool: Ints, members: Ints) -> None:
    """Draw each list from the pool without replacement: a partial Fisher-Yates shuffle."""
    for row in range(len(offsets) - 1):
        for place in range(offsets[row + 1] - offsets[row]):
            entry = offsets[row] + place
            other = place + int(uniform[entry] * (len(pool) - place))
            pool[place], pool[other] = pool[other], pool[place]
            members[entry] = pool[place]
