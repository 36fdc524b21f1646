"""Growing an additive module from a seed gene. A missing value is 0, with a `surprisal` of 0.

`surprisal` is minus the log of a value's density among its gene's values. `match_weight` rises
with it, and weights a value that matches the profile while the module's noise is still unknown.
"""

from typing import NamedTuple

import numpy as np

from biquarry.kit import LOG_ROOT_TAU, Floats, Ints, inline, kernel

ZERO, ONE = np.float32(0), np.float32(1)
STEP = np.float32(0.6)  # in widths
SHIFTS = STEP * np.arange(-4, 5, dtype=np.float32)
LANES = 2048  # genes at a time, so that their totals stay in the cache


class Entries(NamedTuple):
    """Genes x conditions, centred and in units of a typical gene's standard deviation."""

    values: Floats
    seen: Floats
    surprisal: Floats
    match_weight: Floats


@kernel
def match_profile(
    values: Floats,
    match_weight: Floats,
    columns: Ints,
    profile: Floats,
    width: float,
    scores: Floats,
    offsets: Floats,
) -> None:
    """For each gene, the shift of the profile with the highest weighted match, and that match.

    `values` and `match_weight` are conditions x genes.
    """
    inverse_width = np.float32(1 / width)
    totals = np.empty((len(SHIFTS), LANES), np.float32)
    for first in range(0, len(scores), LANES):
        part = slice(first, first + LANES)
        best, best_offsets = scores[part], offsets[part]
        totals[:] = 0
        for c in columns:
            line, match_weights = values[c, part], match_weight[c, part]
            for step in range(0, len(SHIFTS), 3):
                centre = profile[c] * inverse_width + SHIFTS[step]
                _add_three(line, match_weights, inverse_width, centre, totals[step : step + 3])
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
    line: Floats,
    match_weights: Floats,
    inverse_width: np.float32,
    centre: np.float32,
    totals: Floats,
) -> None:
    """Add one condition's matches at three adjacent shifts, reading its values only once."""
    first, second, third = totals[0], totals[1], totals[2]
    for gene in range(len(line)):
        gap, match_weight = line[gene] * inverse_width - centre - STEP, match_weights[gene]
        first[gene] += match_weight * max(ONE - (gap + STEP) * (gap + STEP), ZERO)
        second[gene] += match_weight * max(ONE - gap * gap, ZERO)
        third[gene] += match_weight * max(ONE - (gap - STEP) * (gap - STEP), ZERO)


@kernel
def transposed_rows(values: Floats, rows: Ints) -> Floats:
    """`values[rows].T` in one pass."""
    transposed = np.empty((values.shape[1], len(rows)), np.float32)
    for place, row in enumerate(rows):
        for c in range(len(transposed)):
            transposed[c, place] = values[row, c]
    return transposed


@kernel
def vote(
    entries: Entries, genes: Ints, offsets: Floats, width: float, profile: Floats, votes: Floats
) -> None:
    """Move the profile to the genes' mode in each condition (mean shift), and count the matches."""
    inverse_width = np.float32(1 / width)
    weights, sums = np.empty_like(profile), np.empty_like(profile)
    for _ in range(2):
        for c in range(len(profile)):
            weights[c], sums[c], votes[c] = 1e-6, 0, 0
        for place, gene in enumerate(genes):
            line, match_weights, offset = (
                entries.values[gene],
                entries.match_weight[gene],
                offsets[place],
            )
            for c in range(len(profile)):
                gap = line[c] - offset - profile[c]
                weight = match_weights[c] * max(
                    ONE - gap * inverse_width * gap * inverse_width, ZERO
                )
                weights[c], sums[c] = weights[c] + weight, sums[c] + weight * gap
        for c in range(len(profile)):
            profile[c], votes[c] = profile[c] + sums[c] / weights[c], weights[c]


@inline
def _fit(
    entries: Entries, genes: Ints, columns: Ints, offsets: Floats, profile: Floats, counts: Floats
) -> float:
    """Fit the genes' offsets, then the profile in all conditions. Returns the residual variance."""
    for c in range(len(profile)):
        counts[c] = 0
    for place, gene in enumerate(genes):
        total = count = 0.0
        for c in columns:
            total += entries.seen[gene, c] * (entries.values[gene, c] - profile[c])
            count += entries.seen[gene, c]
        offsets[place] = total / max(count, 1.0)
    profile[:] = 0
    for place, gene in enumerate(genes):
        line, seen, offset = entries.values[gene], entries.seen[gene], offsets[place]
        for c in range(len(profile)):
            profile[c] += seen[c] * (line[c] - offset)
            counts[c] += seen[c]
    for c in range(len(profile)):
        profile[c] /= max(counts[c], ONE)
    squares = n_entries = 0.0
    for place, gene in enumerate(genes):
        for c in columns:
            squares += (
                entries.seen[gene, c] * (entries.values[gene, c] - offsets[place] - profile[c]) ** 2
            )
            n_entries += entries.seen[gene, c]
    return squares / max(n_entries - len(genes) - len(columns) + 1, 1.0)


@kernel
def weigh_conditions(
    entries: Entries, genes: Ints, columns: Ints, noise: Floats, profile: Floats, gains: Floats
) -> None:
    """Fit the module, and give each condition's log likelihood ratio for being part of it.

    `noise` has the module's standard deviation, then the least and the most that it may be.
    """
    offsets = np.empty(len(genes), np.float32)
    counts = np.empty_like(profile)
    noise[0] = min(
        max(np.sqrt(_fit(entries, genes, columns, offsets, profile, counts)), noise[1]), noise[2]
    )
    cost, steepness = np.float32(np.log(noise[0]) + LOG_ROOT_TAU), np.float32(0.5 / noise[0] ** 2)
    for c in range(len(profile)):  # the penalty for fitting the condition's mean
        gains[c] = -0.5 * np.log(1 + counts[c] / noise[0] ** 2)
    for place, gene in enumerate(genes):
        line = entries.values[gene]
        seen = entries.seen[gene]
        surprisal = entries.surprisal[gene]
        offset = offsets[place]
        for c in range(len(profile)):
            gap = line[c] - offset - profile[c]
            gains[c] += surprisal[c] - seen[c] * (cost + steepness * gap * gap)


@kernel
def weigh_genes(
    transposed: Entries,
    columns: Ints,
    profile: Floats,
    noises: Floats,
    gains: Floats,
    variances: Floats,
) -> None:
    """Each gene's log likelihood ratio for following the profile, and its residual variance.

    `transposed` is conditions x genes. A gene gains nothing if its residuals pass the most noise,
    or if a flat line fits it half as well.
    """
    noise, most_variance = noises[0], np.float32(noises[2] ** 2)
    sums = np.zeros((6, len(gains)), np.float32)
    counts, surprisals = sums[0], sums[1]
    gaps, gap_squares = sums[2], sums[3]
    own, own_squares = sums[4], sums[5]
    for c in columns:
        line, seen, surprisal, level = (
            transposed.values[c],
            transposed.seen[c],
            transposed.surprisal[c],
            profile[c],
        )
        for gene in range(len(gains)):
            counts[gene] += seen[gene]
            surprisals[gene] += surprisal[gene]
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
        gain = surprisals[gene] - counts[gene] * cost - steepness * residual - offset_cost
        fits = (residual <= (count - ONE) * most_variance) & (np.float32(2) * count > len(columns))
        gains[gene] = gain if varies & fits else -ONE
        variances[gene] = residual / max(count - ONE, ONE)
