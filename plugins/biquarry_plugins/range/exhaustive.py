"""The published search: level by level, joining valid sets that differ in their last gene.

A set's *reach* is the highest threshold at which the search finds it: the least support among the
set and its ancestors. So one search with a rising floor finds the lowest threshold within a budget.
"""

from decimal import ROUND_CEILING
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from biquarry import PatternSet, Run
from biquarry.kit import Floats, Ints, Mask, chance_threshold, offsets_of
from biquarry_plugins.range.matrix import ENTRIES_AT_ONCE, TOLERANCE, RangeMatrix, rounded

_NULL_TAIL = 25  # the best sets of permuted data, from which chance is judged
_MOST_SEARCHES = 19
_NULL_WORK = 10**10  # genes x entries, over all searches of permuted data


class TooManySets(Exception):
    """A search at a fixed threshold passed its budget."""


class Level(NamedTuple):
    """The valid sets of one size, in lexical order. Those with one `parent` are a class."""

    sets: Ints
    parent: Ints
    support: Floats
    reach: Floats

    @property
    def n_sets(self) -> int:
        return len(self.sets)

    def reaching(self, floor: float) -> Level:
        """The sets that a search at this floor finds."""
        kept = self.reach >= np.float64(floor)
        return self if kept.all() else Level._make(column[kept] for column in self)

    def class_ends(self) -> Ints:
        """For each set, where its class ends."""
        ends = np.append(np.flatnonzero(np.diff(self.parent)) + 1, self.n_sets)
        return np.repeat(ends, np.diff(ends, prepend=0))


class Search:
    """One search for at most `budget` sets of two or more genes.

    Past the budget it raises its floor if it `may_rise`, and TooManySets if not.
    """

    def __init__(self, matrix: RangeMatrix, floor: float, budget: int, may_rise: bool) -> None:
        self.matrix, self.budget, self.may_rise = matrix, budget, may_rise
        self.floor = max(floor, float(np.finfo(np.float32).tiny))
        own = matrix.own_support
        singles = np.arange(len(own), dtype=np.int32)[:, None]
        self.levels = [Level(singles, np.zeros(len(own), np.int32), own, own).reaching(self.floor)]

    def complete(self, run: Run, max_genes: float = np.inf) -> Self:
        """Add levels until one is empty."""
        while self.levels[-1].n_sets and len(self.levels) < max_genes:
            self.levels.append(self._next_level(self.levels[-1], run))
            self._keep_within_budget([], slack=1)
        return self

    def threshold(self) -> float:
        """Raise the floor to the next round threshold, and return that in the data's units."""
        floor = self.floor * self.matrix.unit * (1 + 2 * TOLERANCE)
        threshold = rounded(floor, ROUND_CEILING)
        self._raise_floor(self.matrix.scaled(threshold), [])
        return threshold

    def gene_sets(self, min_genes: int) -> PatternSet:
        """The sets found, largest first, without their conditions."""
        levels = self.levels[min_genes - 1 :][::-1]
        sizes = np.repeat([level.sets.shape[1] for level in levels], [x.n_sets for x in levels])
        rows = np.concatenate([np.zeros(0, np.int32), *(level.sets.ravel() for level in levels)])
        supports = np.concatenate([np.zeros(0), *(level.support for level in levels)])
        return self.matrix.gene_sets(offsets_of(sizes), rows, supports)

    def closed(self, min_genes: int) -> Mask:
        """Which of `gene_sets` have no superset with the same support. Without errors, support only
        falls as genes are added, so it is enough to look one gene further."""
        keys = np.random.default_rng(0).integers(
            2**64, size=len(self.matrix.genes), dtype=np.uint64
        )
        levels, masks = self.levels[min_genes - 1 :], [np.zeros(0, bool)]
        for level, larger in pairwise(levels):  # the last level is empty
            known = pd.Index(keys[level.sets].sum(axis=1))
            whole = keys[larger.sets].sum(axis=1)
            masks.append(np.ones(level.n_sets, bool))
            for left_out in larger.sets.T:
                subset = known.get_indexer(pd.Index(whole - keys[left_out]))
                same = (subset >= 0) & (larger.support >= level.support[subset] * (1 - TOLERANCE))
                masks[-1][subset[same]] = False
        return np.concatenate(masks[::-1])

    def _next_level(self, level: Level, run: Run) -> Level:
        ends = level.class_ends()
        rows = np.flatnonzero(ends > np.arange(1, level.n_sets + 1))
        entries = np.cumsum(ends[rows] - rows - 1) * self.matrix.values.shape[1]
        step = np.clip(entries.max(initial=0) // (2 * run.threads), 2**18, ENTRIES_AT_ONCE)
        pieces = np.split(rows, np.flatnonzero(np.diff(entries // (step + 1))) + 1)
        parts: list[Level] = []
        # The strongest genes come last. Starting with them lifts a rising floor soonest.
        task = f"Sets of {len(self.levels) + 1} genes"
        for part in run.map(partial(self._join, level, ends), pieces[::-1], task):
            if part.n_sets or not parts:
                parts.append(part)
                self._keep_within_budget(parts, slack=2 if self.may_rise else 1)
        return Level._make(map(np.concatenate, zip(*parts[::-1], strict=True))).reaching(self.floor)

    def _join(self, level: Level, ends: Ints, rows: Ints) -> Level:
        from biquarry_plugins.range import support_kernels as kernels

        matrix, floor = self.matrix, self.floor
        rows = rows[level.reach[rows] >= np.float64(floor)]
        room = int((ends[rows] - rows - 1).sum())
        pairs, supports = np.empty((2, room), np.int32), np.empty(room, np.float32)
        stack = kernels.empty_stack(matrix.values, level.sets.shape[1])
        rule = matrix.values, matrix.allowed_errors, matrix.ratio, floor
        found = kernels.join(*rule, level.sets, ends, rows, stack, pairs, supports)
        first, second = pairs[:, :found]
        supports = supports[:found].copy()
        sets = np.column_stack([level.sets.take(first, axis=0), level.sets[second, -1]])
        reach = np.minimum(supports, np.minimum(level.reach[first], level.reach[second]))
        return Level(sets, first.copy(), supports, reach)

    def _keep_within_budget(self, parts: list[Level], slack: int) -> None:
        held = [*self.levels[1:], *parts]
        if sum(level.n_sets for level in held) > self.budget * slack:
            if not self.may_rise:
                raise TooManySets
            reach = np.concatenate([level.reach for level in held])
            first_over = np.partition(reach, -self.budget - 1)[-self.budget - 1]
            self._raise_floor(float(np.nextafter(first_over, np.inf)), parts)

    def _raise_floor(self, floor: float, parts: list[Level]) -> None:
        self.floor = max(self.floor, floor)
        self.levels = [level.reaching(self.floor) for level in self.levels]
        parts[:] = [part.reaching(self.floor) for part in parts]


def permutation_threshold(matrix: RangeMatrix, min_genes: int, budget: int, run: Run) -> float:
    """The permutation threshold for the range support of sets of `min_genes` genes."""
    size, best, by_id = max(min_genes, 2), np.zeros(1), matrix.conditions.argsort()

    def supports(permuted: Floats) -> Floats:
        # Only what beats the best so far matters, so that later searches drop most genes at once.
        nonlocal best
        strong = matrix.with_observed(permuted[:, by_id.argsort()]).reaching(best[0])
        null = Search(strong, best[0], _NULL_TAIL if size == 2 else budget, True)
        levels = null.complete(run, max_genes=size).levels[size - 1 :]
        found = np.concatenate([[null.floor], *(level.reach for level in levels)])
        best = np.sort(np.append(best, found))[-_NULL_TAIL:]
        return found

    work = len(matrix.genes) * matrix.values.size
    n_searches = int(np.clip(_NULL_WORK // max(work, 1), 1, _MOST_SEARCHES))
    values = matrix.observed[:, by_id]
    return chance_threshold(
        supports,
        values,
        run,
        strata=matrix.strata[by_id],
        counts=matrix.counts,
        n_searches=n_searches,
    ).score
