"""Growing one set, with the arrays and terms of support_kernels.py.

A set of hundreds has too many runs to try, so each member is tried as the anchor instead:
`counts[i]` and `sums[i]` describe the subset that member i's value anchors.
"""

from typing import NamedTuple

import numpy as np

from biquarry.kit import Floats, Ints, Mask, inline, kernel

ZERO, ONE = np.float32(0), np.float32(1)
POOL = 200  # the candidate genes of a growing set, until the next scan of all genes
FIRST_SCANS = (1, 6)  # the sizes at which every set scans, so that several can do so together
_BLOCK = 16  # genes that stay in the cache while each set scans them
Real = np.float32


class Growing(NamedTuple):
    """A set's members, the subsets they anchor, each condition's best, and a new gene's target."""

    members: Ints
    counts: Floats
    sums: Floats
    anchors: Floats
    best_counts: Floats
    best_sums: Floats
    target: Floats


@inline
def _anchors(anchor: Real, value: Real, ratio: Real) -> bool:
    """Whether a value is in the coherent subset that starts at the anchor."""
    far = anchor * ratio
    return bool((value >= min(anchor, far)) & (value <= max(anchor, far)) & (anchor != 0))


@kernel
def _admit(values: Floats, state: Growing, new: int, ratio: Real) -> None:
    """Count member number `new` into the subsets of the earlier members, and them into its own."""
    members, counts, sums, anchors, best_counts, best_sums, _ = state
    gene, own_counts, own_sums = values[members[new]], counts[new], sums[new]
    for c in range(len(gene)):
        own_counts[c], own_sums[c] = ONE if gene[c] != 0 else ZERO, gene[c]
        anchors[c] = best_counts[c] = best_sums[c] = ZERO
    for member in range(new):
        other = values[members[member]]
        _count_in(other, gene, ratio, counts[member], sums[member])
        _count_in(gene, other, ratio, own_counts, own_sums)
    for member in range(new + 1):
        other, its_counts, its_sums = values[members[member]], counts[member], sums[member]
        for c in range(len(gene)):
            value, count, total = other[c], its_counts[c], its_sums[c]
            anchor, best_count, best_total = anchors[c], best_counts[c], best_sums[c]
            larger = (abs(value) > abs(anchor)) | (value == abs(anchor))
            better = (count > best_count) | ((count == best_count) & larger)
            anchors[c], best_sums[c] = value if better else anchor, total if better else best_total
            best_counts[c] = max(count, best_count)


@inline
def _count_in(anchors: Floats, gene: Floats, ratio: Real, counts: Floats, sums: Floats) -> None:
    for c in range(len(gene)):
        value = gene[c]
        inside = _anchors(anchors[c], value, ratio)
        counts[c] += ONE if inside else ZERO
        sums[c] += value if inside else ZERO


@kernel
def _range_support(state: Growing, size: int, allowed: Ints) -> tuple[Real, Real]:
    """Clear the anchors where there are too many errors. Returns the support and its conditions."""
    anchors, counts = state.anchors, state.best_counts
    needed = np.float32(size - allowed[size])
    support = ZERO
    n_conditions = ZERO
    for c in range(len(anchors)):
        anchor = anchors[c]
        anchors[c] = anchor = anchor if counts[c] >= needed else ZERO
        support, n_conditions = support + abs(anchor), n_conditions + (ONE if anchor else ZERO)
    return support, n_conditions


@inline
def _n_coherent(gene: Floats, anchors: Floats, ratio: Real) -> Real:
    count = ZERO
    for c in range(len(gene)):
        count += ONE if _anchors(anchors[c], gene[c], ratio) else ZERO
    return count


@inline
def _fill_target(state: Growing, size: int, ratio: Real) -> None:
    """Set the target for a new gene: in each condition a centre, an inverse width and a weight.

    Conditions that fall short of support keep some weight, as a larger set may have more errors.
    """
    centres, inverse_widths, weights = state.target[0], state.target[1], state.target[2]
    counts, sums = state.best_counts, state.best_sums
    for c in range(len(centres)):
        centre, share = sums[c] / max(counts[c], ONE), counts[c] / np.float32(size)
        centres[c] = centre
        inverse_widths[c] = ONE / max(abs(centre) * (ratio - ONE), np.float32(1e-12))
        weights[c] = np.sqrt(abs(centre)) * (share * share) * (share * share)


@inline
def _fit(values: Floats, gene: int | np.int64, target: Floats) -> Real:
    """About how much support would stay if this gene were added."""
    total = ZERO
    for c in range(values.shape[1]):
        distance = (values[gene, c] - target[0, c]) * target[1, c]
        total += target[2, c] * max(ONE - distance * distance, ZERO)
    return total


@kernel
def scan(values: Floats, targets: Floats, members: Ints, pools: Ints) -> None:
    """Put each set's best-fitting other genes into its pool, best first, and then -1."""
    fits = np.zeros(pools.shape, np.float32)
    pools[:] = -1
    for first in range(0, len(values), _BLOCK):
        for own in range(len(pools)):
            target, best, pool = targets[own], fits[own], pools[own]
            for gene in range(first, min(first + _BLOCK, len(values))):
                fit, place = _fit(values, gene, target), len(pool) - 1
                if fit > best[place] and gene not in members[own]:
                    while place and fit > best[place - 1]:
                        best[place], pool[place] = best[place - 1], pool[place - 1]
                        place -= 1
                    best[place], pool[place] = fit, gene


@kernel
def grow(
    values: Floats,
    allowed: Ints,
    ratio: Real,
    min_support: float,
    min_genes: int,
    pools: Ints,
    state: Growing,
) -> int:
    """Add the best-fitting gene to `members[0]`, again and again. Returns the best size, or 0.

    The best size maximises support * (size - 1). Growth ends some way past it, or once the seed
    no longer fits, since other seeds lead to that pattern. `pools` are those of the first scans.
    """
    members, seed = state.members, values[state.members[0]]
    target, pool = state.target, np.empty((1, POOL), np.int64)
    is_member = np.zeros(len(values), np.bool_)
    best_size, best_area, n_scans, next_scan = 0, 0.0, 0, 1
    for size in range(1, len(members) + 1):
        is_member[members[size - 1]] = True
        _admit(values, state, size - 1, ratio)
        support, n_conditions = _range_support(state, size, allowed)
        if size >= 8 and _n_coherent(seed, state.anchors, ratio) < 0.4 * n_conditions:
            break
        if size >= min_genes and support >= min_support and support * (size - 1) > best_area:
            best_size, best_area = size, float(support * (size - 1))
        _fill_target(state, size, ratio)
        if size >= min(len(members), max(best_size, min_genes) + max(6, best_size // 3)):
            break
        if size == next_scan:
            if n_scans < len(pools):
                for place in range(POOL):
                    pool[0, place] = pools[n_scans, place]
            else:
                scan(values, target.reshape(1, 3, -1), members[:size].reshape(1, -1), pool)
            n_scans, next_scan = n_scans + 1, min(FIRST_SCANS[1] * size, size + POOL // 2)
        best_fit = ZERO
        for gene in pool[0]:
            fit = _fit(values, gene, target) if gene >= 0 and not is_member[gene] else ZERO
            if fit > best_fit:
                best_fit, members[size] = fit, gene
        if best_fit == 0:
            break
    return best_size


@kernel
def prune(
    values: Floats, allowed: Ints, ratio: Real, max_gene_errors: float, size: int, state: Growing
) -> tuple[int, Real]:
    """Drop the members with too many errors until none has. Returns the size and the support."""
    members = state.members
    while True:
        for member in range(size):
            _admit(values, state, member, ratio)
        support, n_conditions = _range_support(state, size, allowed)
        kept = 0
        for gene in members[:size]:
            members[kept] = gene
            errors = n_conditions - _n_coherent(values[gene], state.anchors, ratio)
            kept += bool(errors <= max_gene_errors * n_conditions + 1e-9)
        if kept in (0, size):
            return kept, support
        size = kept


class Sorted(NamedTuple):
    """Each condition's values in order, with NaN last, their numbers, and all values in order."""

    by_condition: Floats
    n_seen: Ints
    pooled: Floats


@inline
def _n_between(ordered: Floats, anchor: Real, ratio: Real) -> int:
    far = anchor * ratio
    first = np.searchsorted(ordered, min(anchor, far))
    return int(np.searchsorted(ordered, max(anchor, far), side="right") - first)


@kernel
def log_likelihood_ratio(
    values: Floats, gaps: Mask, ordered: Sorted, ratio: Real, genes: Ints, anchors: Floats
) -> float:
    """How much likelier the entries are if the genes act together than if each is shuffled alone.

    Alone, a gene falls into a condition's range as often as its own values lie there, and more
    often if the other genes do so in this condition more than in the rest. A missing value is no
    evidence, or genes that were measured together would seem to act together.
    """
    total = 0.0
    n_seen = np.array([gaps.shape[1] - np.count_nonzero(gaps[gene]) for gene in genes])
    for c in np.flatnonzero(anchors):
        n_inside = n_genes = 0
        for gene in genes:
            n_inside += _anchors(anchors[c], values[gene, c], ratio)
            n_genes += not gaps[gene, c]
        others = _n_between(ordered.by_condition[c], anchors[c], ratio) - n_inside
        usual = _n_between(ordered.pooled, anchors[c], ratio) / len(ordered.pooled)
        odds = max((others + 1) / (usual * (ordered.n_seen[c] - n_genes) + 1), 1.0)
        for place, gene in enumerate(genes):
            if gaps[gene, c]:
                continue
            chance, line = ZERO, values[gene]
            for other in range(len(line)):
                chance += ONE if _anchors(anchors[c], line[other], ratio) else ZERO
            within, beyond = odds * chance, n_seen[place] - chance
            inside = _anchors(anchors[c], line[c], ratio)
            total -= np.log((within if inside else beyond) / (within + beyond))
        for count in (n_inside, n_genes - n_inside):
            total += count * np.log(max(count, 1) / n_genes)
    return total * (len(genes) - 1) / len(genes)  # one gene only sets the range
