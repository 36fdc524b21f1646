"""The grow search: a module is grown from each gene that no earlier module holds.

A module of k of the n genes and l of the m conditions is kept if permuted data rarely reach its

    surprise = (1 - 1 / k) ln(L_together / L_alone) - ln C(n, k) - ln C(m, l).

Both are likelihoods of which entries lie in their condition's coherent range. Together, all genes
have the same probability in a condition. Alone, a gene has the share of its own values that lie
in that range, with higher odds in a condition where the other genes crowd into it. Conditions whose
range starts within half a typical standard deviation of zero are not counted.
"""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from biquarry import Dataset, PatternSet, Run
from biquarry.kit import Floats, Ints, grow_uncovered, log_choices, offsets_of, seeded_threshold
from biquarry_plugins.range.matrix import RangeMatrix

if TYPE_CHECKING:
    from biquarry_plugins.range.grow_kernels import Growing

_TRIAL_GENES = 32
_SEEDS_AT_ONCE = 16


class Start(NamedTuple):
    """A seed, and the pools of candidate genes that its first scans give."""

    seed: int
    pools: Ints


class Module(NamedTuple):
    genes: Ints
    anchors: Floats
    support: float
    surprise: float


@dataclass(frozen=True)
class Growth:
    """The bounds on a module. `min_support` is in the data's units."""

    min_support: float
    min_genes: int
    max_genes: int
    max_gene_errors: float
    max_seeds: int

    def modules(self, matrix: RangeMatrix, run: Run) -> PatternSet:
        """The distinct modules above the permutation threshold, most surprising first."""
        threshold = seeded_threshold(
            partial(self._by_chance, matrix, run),
            matrix.observed,
            run,
            matrix.strata,
            matrix.counts,
        ).score

        def beyond_chance(start: Start) -> Module | None:
            module = self._grow(matrix, start)
            return module if module and module.surprise > threshold else None

        strongest_first = np.arange(len(matrix.genes))[::-1]
        found = grow_uncovered(
            strongest_first,
            beyond_chance,
            attrgetter("genes"),
            run,
            self.max_seeds,
            starts_of=partial(_starts, matrix),
        )
        distinct = {np.sort(module.genes).tobytes(): module for module in found[::-1]}
        return _as_patterns(sorted(distinct.values(), key=lambda m: -m.surprise), matrix)

    def _by_chance(self, matrix: RangeMatrix, run: Run, permuted: Floats, seeds: Ints) -> Floats:
        null = matrix.with_observed(permuted)

        def surprises(group: Ints) -> list[float]:
            modules = (self._grow(null, start) for start in _starts(null, group.tolist()))
            return [module.surprise for module in modules if module]

        groups = np.array_split(seeds, len(seeds) // _SEEDS_AT_ONCE + 1)
        return np.concatenate([*run.map(surprises, groups, "Growing in permuted data")])

    def _grow(self, matrix: RangeMatrix, start: Start) -> Module | None:
        """The time is quadratic in the size, so only a module with surprise when small grows on."""
        small = max(_TRIAL_GENES, 2 * self.min_genes)
        module, hit_limit = self._grow_up_to(min(small, self.max_genes), matrix, start)
        if hit_limit and small < self.max_genes and module and module.surprise > 0:
            return self._grow_up_to(self.max_genes, matrix, start)[0]
        return module

    def _grow_up_to(
        self, most: int, matrix: RangeMatrix, start: Start
    ) -> tuple[Module | None, bool]:
        """The seed's module, and whether it would have grown further."""
        from biquarry_plugins.range import grow_kernels as kernels

        state = _seeded(matrix, start.seed, most)
        rule = (matrix.values, matrix.allowed_errors, matrix.ratio)
        floor = matrix.scaled(self.min_support)
        if not (size := kernels.grow(*rule, floor, self.min_genes, start.pools, state)):
            return None, False
        hit_limit = state.members[-1] != start.seed
        size, support = kernels.prune(*rule, self.max_gene_errors, size, state)
        if size < max(self.min_genes, 2) or support < floor or not support:
            return None, False
        genes = state.members[:size].copy()
        anchors = state.anchors
        n_conditions = len(matrix.conditions)
        clear = np.where(np.abs(anchors) >= matrix.faint, anchors, 0)
        entries = matrix.values, matrix.gaps, kernels.Sorted(*matrix.ordered)
        fit = kernels.log_likelihood_ratio(*entries, matrix.ratio, genes, clear)
        fit -= log_choices(len(matrix.genes), size)
        fit -= log_choices(n_conditions, int(np.count_nonzero(clear)))
        return Module(genes, anchors.copy(), float(support), fit), hit_limit


def _seeded(matrix: RangeMatrix, seed: int, most: int) -> Growing:
    """A set that holds the seed, with room for so many genes."""
    from biquarry_plugins.range.grow_kernels import Growing

    room, width = min(most, len(matrix.genes)), matrix.values.shape[1]
    counts, sums = np.empty((2, room, width), np.float32)
    best, target = np.zeros((2, 3, width), np.float32)
    return Growing(np.full(room, seed, np.int32), counts, sums, best[0], best[1], best[2], target)


def _starts(matrix: RangeMatrix, seeds: list[int]) -> list[Start]:
    """Do these seeds' first scans together, since reading the matrix takes most of the time."""
    from biquarry_plugins.range.grow_kernels import FIRST_SCANS, POOL, grow, scan

    pools = np.empty((len(seeds), 0, POOL), np.int64)
    for size in FIRST_SCANS:
        sets = [_seeded(matrix, seed, size) for seed in seeds]
        for state, own in zip(sets, pools, strict=True):
            grow(matrix.values, matrix.allowed_errors, matrix.ratio, 0.0, size, own, state)
        found = np.empty((len(seeds), POOL), np.int64)
        targets, members = np.stack([s.target for s in sets]), np.stack([s.members for s in sets])
        scan(matrix.values, targets, members, found)
        pools = np.concatenate([pools, found[:, None]], axis=1)
    return [*map(Start, seeds, pools, strict=True)]


def canonical_matrix(data: Dataset, alpha: float, epsilon: float) -> RangeMatrix:
    """The same arrays, whatever the data's unit and the order of their rows and columns."""
    unit = float(np.fmax.reduce(np.abs(data.values), axis=None, initial=0)) or 1.0
    by_id = data.take(columns=data.conditions.argsort())
    return replace(
        RangeMatrix.of(by_id.with_values(by_id.values / unit), alpha, epsilon), unit=unit
    )


def _as_patterns(modules: list[Module], matrix: RangeMatrix) -> PatternSet:
    from biquarry_plugins.range.support_kernels import mark

    rows = np.concatenate([np.zeros(0, np.int32), *(module.genes for module in modules)])
    offsets = offsets_of([len(module.genes) for module in modules])
    sets = matrix.gene_sets(offsets, rows, np.array([module.support for module in modules]))
    conditions = sets.condition_bits
    errors = np.zeros((len(rows), sets.condition_bits.shape[1]), "u8")
    work = np.zeros((3, matrix.values.shape[1]), np.float32)
    for number, module in enumerate(modules):
        words: tuple[Any, Any] = (
            conditions[number].view(np.uint32),
            errors[offsets[number] :].view(np.uint32),
        )
        mark(matrix.values, matrix.ratio, module.genes, module.anchors, work, *words)
    scores = {**sets.scores, "surprise": np.array([module.surprise for module in modules])}
    return replace(sets, scores=scores, error_bits=errors if matrix.epsilon else None)
