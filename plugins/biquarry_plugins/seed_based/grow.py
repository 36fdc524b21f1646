"""The grow search: from each seed gene to the whole additive module that it is part of.

In a module, x[i, j] is normal around offset[i] + profile[j]. Outside, it follows the distribution
of its gene's values. A module of k of the n genes and l of the m conditions has

    surprise = log likelihood ratio - penalty for the fitted means - ln C(n, k) - ln C(m, l),

and is kept if permuted data rarely reach that.
"""

import math
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from biquarry import Dataset, Pattern, PatternSet, Run
from biquarry.kit import (
    MANY_GENES,
    Floats,
    Ints,
    grow_uncovered,
    highest,
    log_choices,
    sample_noises,
    seeded_threshold,
    typical_counts,
    typical_spread,
    worth_naming,
)

if TYPE_CHECKING:
    from biquarry_plugins.seed_based.grow_kernels import Entries

# In units of a typical gene's standard deviation.
_LEAST_NOISE = 0.02  # keeps the likelihood of a noise-free module finite
_FLAT = 0.5  # a gene that varies less is left out
_WIDTH = 0.75  # how near to the profile a value must be to match it

_TAIL = 0.05  # the expected number of true genes that the bound on the variance excludes
_VOTING_ROUNDS = 4
_FITTING_ROUNDS = 12


class Module(NamedTuple):
    genes: Ints
    columns: Ints
    surprise: float


@dataclass(frozen=True)
class Growth:
    """The bounds on a module. `epsilon`, the most noise, is in the data's units."""

    epsilon: float
    min_genes: int
    min_conditions: int
    max_seeds: int

    def modules(self, data: Dataset, run: Run) -> PatternSet:
        """The distinct modules above the permutation threshold, most surprising first."""
        spreads, unit = typical_spread(data.values)
        rows = data.genes.argsort()
        rows = rows[np.argsort(-(spreads[rows] / unit).round(9), kind="stable")]
        # Flat genes match each other trivially.
        data = data.take(
            rows[spreads[rows] > min(self.epsilon, _FLAT * unit)], data.conditions.argsort()
        )
        found: list[Module] = []
        if len(data.genes) >= self.min_genes and len(data.conditions) >= self.min_conditions:
            centred = (data.values - np.nanmean(data.values, axis=1, keepdims=True)) / unit
            found = self._beyond_chance(centred, data, self.epsilon / unit, run)
        distinct = {(m.genes.tobytes(), m.columns.tobytes()): m for m in found[::-1]}
        patterns = (
            Pattern(data.genes[m.genes], data.conditions[m.columns], {"surprise": m.surprise})
            for m in sorted(distinct.values(), key=lambda module: -module.surprise)
        )
        return PatternSet.of(patterns, data.genes, data.conditions)

    def _beyond_chance(
        self, values: Floats, data: Dataset, most_noise: float, run: Run
    ) -> list[Module]:
        n_seeds = min(len(values), self.max_seeds)

        def by_chance(permuted: Floats, seeds: Ints) -> Floats:
            grow = partial(self._grow, *_entries(permuted), most_noise)
            modules = run.map(grow, seeds.tolist(), "Growing in permuted data")
            return np.array([module.surprise for module in modules if module])

        def significant(seed: int) -> Module | None:
            module = self._grow(entries[0], entries[1], most_noise, seed)
            return module if module and module.surprise > threshold else None

        threshold = seeded_threshold(
            by_chance, values, run, data.strata, typical_counts(data), n_seeds
        ).score
        entries = _entries(values)
        return grow_uncovered(
            np.arange(len(values)), significant, attrgetter("genes"), run, n_seeds
        )

    def _grow(
        self, entries: Entries, transposed: Entries, most_noise: float, seed: int
    ) -> Module | None:
        """Fit offsets, profile and noise, and keep the genes and conditions that fit well."""
        from biquarry_plugins.seed_based.grow_kernels import weigh_conditions, weigh_genes

        genes, columns, profile = _core(entries, transposed, seed)
        n_genes, n_conditions = entries.values.shape
        noise = np.array([0, min(_LEAST_NOISE, most_noise), most_noise])
        gene_gains, variances = np.empty((2, n_genes), np.float32)
        column_gains = np.empty_like(profile)
        module = None
        for _ in range(_FITTING_ROUNDS):
            before = genes, columns
            weigh_conditions(entries, genes, columns, noise, profile, column_gains)
            columns = worth_naming(column_gains, len(columns), self.min_conditions)
            weigh_genes(transposed, columns, profile, noise, gene_gains, variances)
            worthy = worth_naming(gene_gains, len(genes), 0)
            if len(worthy) < 3:
                break
            bound = _most_variance(variances[worthy], len(genes), len(columns))
            genes = worthy[variances[worthy] <= bound]
            if seed not in genes:  # it is drifting to a module that other seeds lead to
                break
            if len(genes) >= self.min_genes:
                levels = len(columns) * 0.5 * math.log(1 + len(genes) / noise[0] ** 2)
                choices = log_choices(n_genes, len(genes)) + log_choices(n_conditions, len(columns))
                module = Module(genes, columns, float(gene_gains[genes].sum()) - levels - choices)
            if all(map(np.array_equal, before, (genes, columns), strict=True)):
                break
        return module


def _entries(values: Floats) -> tuple[Entries, Entries]:
    """The arrays and their transposes. All values share one density, up to their scale."""
    from biquarry_plugins.seed_based.grow_kernels import Entries

    seen = ~np.isnan(values)
    spreads = np.nanstd(values, axis=1, keepdims=True)
    if len(values) >= MANY_GENES:  # Otherwise, all genes would match in the quiet samples.
        spreads = spreads * sample_noises(values)
    values = np.nan_to_num(values).astype(np.float32)
    standard: Floats = np.divide(values, spreads, dtype=np.float32)
    counts, edges = np.histogram(standard[seen], 61, (-6.1, 6.1))
    density = (np.convolve(counts, [0.25, 0.5, 0.25], "same") + 1) / (seen.sum() * 0.2)
    surprisal = (np.interp(standard, edges[:-1] + 0.1, -np.log(density)) + np.log(spreads)) * seen
    match_weight = np.logaddexp(0, surprisal - 1.5) * seen
    arrays = [array.astype(np.float32) for array in (values, seen, surprisal, match_weight)]
    return Entries(*arrays), Entries(*(np.ascontiguousarray(array.T) for array in arrays))


def _core(entries: Entries, transposed: Entries, seed: int) -> tuple[Ints, Ints, Floats]:
    """A few genes and conditions to start from, and their profile.

    The genes most like the seed vote for conditions, and the best of those pick the genes anew. If
    that leads away from the seed, it starts with its nearest genes over all conditions instead.
    """
    from biquarry_plugins.seed_based.grow_kernels import match_profile, transposed_rows, vote

    n_genes, n_conditions = entries.values.shape
    profile = entries.values[seed].copy()
    votes = np.empty(n_conditions, np.float32)
    scores, offsets = np.empty((2, n_genes), np.float32)
    every = np.arange(n_conditions)
    match_profile(
        transposed.values, transposed.match_weight, every, profile, _WIDTH, scores, offsets
    )
    pool = highest(scores, 1000)
    scores, offsets = scores[pool], offsets[pool]
    nearest = pool[highest(scores, 5)]
    values, match_weight = (
        transposed_rows(entries.values, pool),
        transposed_rows(entries.match_weight, pool),
    )
    n_voters, n_columns = int(np.clip(n_genes // 12, 8, 60)), n_conditions
    for _ in range(_VOTING_ROUNDS):
        voters = highest(scores, n_voters)
        vote(entries, pool[voters], offsets[voters], _WIDTH, profile, votes)
        n_columns = max(min(n_columns * 3 // 5, 96), 12)
        match_profile(
            values, match_weight, highest(votes, n_columns), profile, _WIDTH, scores, offsets
        )
    voters = highest(scores, max(n_voters // 3, 6))
    if seed not in pool[highest(scores, n_voters)]:
        return nearest, every, entries.values[seed].copy()
    vote(entries, pool[voters], offsets[voters], _WIDTH, profile, votes)
    return pool[voters], highest(votes, 10), profile


def _most_variance(variances: Floats, n_genes: int, n_conditions: int) -> float:
    """The largest residual variance that `n_genes` with one noise would have, judged by the best.

    Real modules have no sharp edge, and without this bound one would absorb all related genes.
    """
    rank = min(len(variances) // 2, n_genes // 2, 10)
    a = 2 / (9 * (n_conditions - 1))

    def chi_square(share: float) -> float:  # Wilson and Hilferty's approximation
        return max(1 - a + NormalDist().inv_cdf(share) * math.sqrt(a), 0.1) ** 3

    noise = np.partition(variances, rank)[rank] / chi_square((rank + 1) / (n_genes + 1))
    return max(float(noise) * chi_square(1 - _TAIL / n_genes), 9 * _LEAST_NOISE**2)
