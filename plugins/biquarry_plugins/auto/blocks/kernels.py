"""The block model's loops. An entry is its gene's offset plus its slope times the profile."""

import math

import numpy as np

from biquarry.kit import LOG_ROOT_TAU, Floats, Ints, kernel
from biquarry_plugins.auto.blocks.background import Entries

F = np.float32


@kernel
def fit_genes(
    entries: Entries, columns: Ints, profile: Floats, noise: float, error_share: float
) -> tuple[Floats, Floats, Floats]:
    """Every gene's robust offset and slope, and its log likelihood ratio with them."""
    n_genes = entries.values.shape[1]
    offsets, slopes = np.zeros(n_genes, F), np.zeros(n_genes, F)
    sharpness, sums = np.zeros(n_genes, F), np.empty((6, n_genes), F)
    for step in range(4 if error_share > 0.01 else 1):  # least squares, then Cauchy's weights
        sums[:] = 0
        count, at, at2 = sums[0], sums[1], sums[2]
        total, product, residuals = sums[3], sums[4], sums[5]
        for place in range(len(columns)):
            line, seen, p = (
                entries.values[columns[place]],
                entries.seen[columns[place]],
                profile[place],
            )
            weights = np.empty(n_genes, F)
            for gene in range(n_genes):
                residual = line[gene] - offsets[gene] - slopes[gene] * p
                weights[gene] = seen[gene] / (F(1) + sharpness[gene] * residual * residual)
                residuals[gene] += weights[gene] * abs(residual)
            for gene in range(n_genes):
                count[gene] += weights[gene]
                at[gene] += weights[gene] * p
                at2[gene] += weights[gene] * p * p
            for gene in range(n_genes):
                total[gene] += weights[gene] * line[gene]
                product[gene] += weights[gene] * line[gene] * p
        for gene in range(n_genes):
            n = count[gene] + F(1e-9)
            spread = max(at2[gene] - at[gene] ** 2 / n, F(1e-3) * n)
            slopes[gene] = (product[gene] - total[gene] * at[gene] / n) / spread
            offsets[gene] = (total[gene] - slopes[gene] * at[gene]) / n
            sharpness[gene] = (
                F(1) / max(F(2 * noise), F(0.5 if step else 0.2) * residuals[gene] / n) ** 2
            )
    gains, floor = np.zeros(n_genes, F), F(math.log(error_share))
    base, steepness = F(math.log((1 - error_share) / noise) - LOG_ROOT_TAU), F(0.5 / noise**2)
    for place in range(len(columns)):
        column, p = columns[place], profile[place]
        line, seen, rarity = entries.values[column], entries.seen[column], entries.rarity[column]
        for gene in range(n_genes):
            residual = line[gene] - offsets[gene] - slopes[gene] * p
            gains[gene] += seen[gene] * max(
                rarity[gene] + base - steepness * residual * residual, floor
            )
    return offsets, slopes, gains


@kernel
def fit_profile(
    entries: Entries, rows: Ints, columns: Ints, offsets: Floats, slopes: Floats, noise: float
) -> tuple[Floats, Floats]:
    """The genes' robust profile in these conditions, and its residuals as conditions x genes."""
    profile, residuals = np.zeros(len(columns), F), np.zeros((len(columns), len(rows)), F)
    weights = np.empty(len(rows), F)
    for place, column in enumerate(columns):
        rests, level = residuals[place], F(0)
        for number, row in enumerate(rows):
            weights[number] = entries.seen[column, row]
            rests[number] = (entries.values[column, row] - offsets[number]) * weights[number]
        for reach in (1e9, 6 * noise, 3 * noise):
            product, square, sharpness = F(0), F(noise**2 / 25), F(reach**-2)  # a weak prior of 0
            for number in range(len(rows)):
                residual = rests[number] - slopes[number] * level
                weight = weights[number] * slopes[number] / (F(1) + sharpness * residual * residual)
                product, square = product + weight * rests[number], square + weight * slopes[number]
            level = product / square
        profile[place] = level
        for number in range(len(rows)):
            rests[number] -= slopes[number] * level * weights[number]
    return profile, residuals


@kernel
def inversions(values: Floats, seen: Floats, order: Ints) -> tuple[Floats, Floats]:
    """For each gene, the pairs of these conditions in which it falls, and in which it rises.

    A tie or a missing value is half of each.
    """
    falls = np.zeros(values.shape[1], F)
    for place in range(len(order)):
        for earlier in order[:place]:
            low, high = values[earlier], values[order[place]]
            has_low, has_high = seen[earlier], seen[order[place]]
            for gene in range(len(falls)):
                step = F(low[gene] > high[gene]) - F(low[gene] < high[gene])
                falls[gene] += step * has_low[gene] * has_high[gene]
    n_pairs = F(len(order) * (len(order) - 1) / 2)
    return (n_pairs + falls) / F(2), (n_pairs - falls) / F(2)
