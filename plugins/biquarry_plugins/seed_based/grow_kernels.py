"""Growing an additive module from a seed gene. A missing value is 0, with a `rarity` of 0.

`rarity` is minus the log of a value's density among its gene's values. `merit` is what a hit
there is worth while the module is still unknown.
"""

from typing import NamedTuple

import numpy as np

from biquarry.kit import LOG_ROOT_TAU, Floats, Ints, inline, kernel

ZERO, ONE = np.float32(0), np.float32(1)
STEP = np.float32(0.6)  # in widths
SHIFTS = STEP * np.arange(-4, 5, dtype=np.float32)
LANES = 2048  # genes at a time, so that their totals stay in the cache


class Cells(NamedTuple):
    """Genes x conditions, centred and in units of a typical gene's standard deviation."""

    values: Floats
    seen: Floats
    rarity: Floats
    merit: Floats


@kernel
def match_profile(
    values: Floats,
    merit: Floats,
    columns: Ints,
    profile: Floats,
    width: float,
    scores: Floats,
    offsets: Floats,
) -> None:
    """For each gene, the shift of the profile that meets most of its merit, and how much.

    `values` and `merit` are conditions x genes.
    """
    narrowness = np.float32(1 / width)
    totals = np.empty((len(SHIFTS), LANES), np.float32)
    for first in range(0, len(scores), LANES):
        part = slice(first, first + LANES)
        best, best_offsets = scores[part], offsets[part]
        totals[:] = 0
        for c in columns:
            line, merits = values[c, part], merit[c, part]
            for step in range(0, len(SHIFTS), 3):
                centre = profile[c] * narrowness + SHIFTS[step]
                _add_three(line, merits, narrowness, centre, totals[step : step + 3])
        best[:] = -1
        for step, shift in enumerate(SHIFTS):
            offset = np.float32(shift * width)
            for gene in range(len(best)):
                total, before, kept = totals[step, gene], best[gene], best_offsets[gene]
                best[gene], best_offsets[gene] = (
                    max(total, before),
                    offset if total > before else kept,
                )


@inline
def _add_three(
    line: Floats, merits: Floats, narrowness: np.float32, centre: np.float32, totals: Floats
) -> None:
    """One condition's merit at three shifts in a row, for one reading of its values."""
    first, second, third = totals[0], totals[1], totals[2]
    for gene in range(len(line)):
        gap, merit = line[gene] * narrowness - centre - STEP, merits[gene]
        first[gene] += merit * max(ONE - (gap + STEP) * (gap + STEP), ZERO)
        second[gene] += merit * max(ONE - gap * gap, ZERO)
        third[gene] += merit * max(ONE - (gap - STEP) * (gap - STEP), ZERO)


@kernel
def turned_rows(values: Floats, rows: Ints) -> Floats:
    """`values[rows].T` in one pass."""
    turned = np.empty((values.shape[1], len(rows)), np.float32)
    for place, row in enumerate(rows):
        for c in range(len(turned)):
            turned[c, place] = values[row, c]
    return turned


@kernel
def vote(
    cells: Cells, genes: Ints, offsets: Floats, width: float, profile: Floats, votes: Floats
) -> None:
    """Move the profile to where the genes gather in each condition, and say how far they do."""
    narrowness = np.float32(1 / width)
    weights, sums = np.empty_like(profile), np.empty_like(profile)
    for _ in range(2):
        for c in range(len(profile)):
            weights[c], sums[c], votes[c] = 1e-6, 0, 0
        for place, gene in enumerate(genes):
            line, merits, offset = cells.values[gene], cells.merit[gene], offsets[place]
            for c in range(len(profile)):
                gap = line[c] - offset - profile[c]
                weight = merits[c] * max(ONE - gap * narrowness * gap * narrowness, ZERO)
                weights[c], sums[c] = weights[c] + weight, sums[c] + weight * gap
        for c in range(len(profile)):
            profile[c], votes[c] = profile[c] + sums[c] / weights[c], weights[c]


@inline
def _fit(
    cells: Cells, genes: Ints, columns: Ints, offsets: Floats, profile: Floats, counts: Floats
) -> float:
    """Fit the genes' offsets, then the profile in all conditions. Returns the residual variance."""
    for c in range(len(profile)):
        counts[c] = 0
    for place, gene in enumerate(genes):
        total = count = 0.0
        for c in columns:
            total += cells.seen[gene, c] * (cells.values[gene, c] - profile[c])
            count += cells.seen[gene, c]
        offsets[place] = total / max(count, 1.0)
    profile[:] = 0
    for place, gene in enumerate(genes):
        line, seen, offset = cells.values[gene], cells.seen[gene], offsets[place]
        for c in range(len(profile)):
            profile[c] += seen[c] * (line[c] - offset)
            counts[c] += seen[c]
    for c in range(len(profile)):
        profile[c] /= max(counts[c], ONE)
    squares = n_cells = 0.0
    for place, gene in enumerate(genes):
        for c in columns:
            squares += (
                cells.seen[gene, c] * (cells.values[gene, c] - offsets[place] - profile[c]) ** 2
            )
            n_cells += cells.seen[gene, c]
    return squares / max(n_cells - len(genes) - len(columns) + 1, 1.0)


@kernel
def weigh_conditions(
    cells: Cells, genes: Ints, columns: Ints, noise: Floats, profile: Floats, gains: Floats
) -> None:
    """Fit the module, and give each condition's log likelihood ratio for being part of it.

    `noise` has the module's standard deviation, then the least and the most that it may be.
    """
    offsets = np.empty(len(genes), np.float32)
    counts = np.empty_like(profile)
    noise[0] = min(
        max(np.sqrt(_fit(cells, genes, columns, offsets, profile, counts)), noise[1]), noise[2]
    )
    cost, steepness = np.float32(np.log(noise[0]) + LOG_ROOT_TAU), np.float32(0.5 / noise[0] ** 2)
    for c in range(len(profile)):  # the condition's own level has to be paid for
        gains[c] = -0.5 * np.log(1 + counts[c] / noise[0] ** 2)
    for place, gene in enumerate(genes):
        line = cells.values[gene]
        seen = cells.seen[gene]
        rarity = cells.rarity[gene]
        offset = offsets[place]
        for c in range(len(profile)):
            gap = line[c] - offset - profile[c]
            gains[c] += rarity[c] - seen[c] * (cost + steepness * gap * gap)


@kernel
def weigh_genes(
    turned: Cells, columns: Ints, profile: Floats, noises: Floats, gains: Floats, variances: Floats
) -> None:
    """Each gene's log likelihood ratio for following the profile, and its residual variance.

    `turned` is conditions x genes. A gene gains nothing if it strays by more than the most noise,
    or if a flat line fits it half as well.
    """
    noise, most_variance = noises[0], np.float32(noises[2] ** 2)
    sums = np.zeros((6, len(gains)), np.float32)
    counts, rarities = sums[0], sums[1]
    gaps, gap_squares = sums[2], sums[3]
    own, own_squares = sums[4], sums[5]
    for c in columns:
        line, seen, rarity, level = turned.values[c], turned.seen[c], turned.rarity[c], profile[c]
        for gene in range(len(gains)):
            counts[gene] += seen[gene]
            rarities[gene] += rarity[gene]
        for gene in range(len(gains)):
            gap = line[gene] - seen[gene] * level
            gaps[gene], gap_squares[gene] = gaps[gene] + gap, gap_squares[gene] + gap * gap
        for gene in range(len(gains)):
            value = line[gene]
            own[gene], own_squares[gene] = own[gene] + value, own_squares[gene] + value * value
    cost, steepness = np.float32(np.log(noise) + LOG_ROOT_TAU), np.float32(0.5 / noise**2)
    offset_cost = np.float32(0.5 * np.log(1 + len(columns) / noise**2))
    for gene in range(len(gains)):
        count = max(counts[gene], ONE)
        residual = gap_squares[gene] - gaps[gene] * gaps[gene] / count
        varies = own_squares[gene] - own[gene] * own[gene] / count > np.float32(2) * residual
        gain = rarities[gene] - counts[gene] * cost - steepness * residual - offset_cost
        fits = (residual <= (count - ONE) * most_variance) & (np.float32(2) * count > len(columns))
        gains[gene] = gain if varies & fits else -ONE
        variances[gene] = residual / max(count - ONE, ONE)
