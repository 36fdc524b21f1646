"""The concepts of a context that are larger than those of shuffled data.

In a table of n objects and m attributes, a concept of k objects and l attributes has

    surprise = -(1 - 1 / k) sum of ln(C(r, l) / C(m, l)) - ln C(n, k) - ln C(m, l).

The sum is over its objects, and r is an object's number of attributes. So each term is the
probability that the object would have all l attributes if its row were shuffled.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from biquarry import Run
from biquarry.kit import (
    Concepts,
    Context,
    Floats,
    Ints,
    Mask,
    TooManyConcepts,
    chance_ceiling,
    count_bits,
    log_choices,
    seeded_ceiling,
    shuffled,
)

SMALL_LATTICE = 1000
_SHUFFLES, _TAIL = 19, 8


@dataclass(frozen=True)
class SurprisingConcepts:
    """A context, the entries of it that no shuffle moves, and the least size of a concept."""

    context: Context
    fixed: Mask
    min_objects: int
    min_attributes: int

    def find(self, run: Run) -> Concepts:
        """Every concept of a small lattice is tried. Of a larger one, most are missed."""
        with suppress(TooManyConcepts):
            return self._among_all(run)
        return self._among_grown(run)

    def _shuffled(self, run: Run) -> "SurprisingConcepts":
        table = self.context.table
        mixed = shuffled(np.where(self.fixed, np.float16("nan"), table), run.rng) == 1
        return replace(self, context=Context(np.where(self.fixed, table, mixed)))

    def _among_all(self, run: Run) -> Concepts:
        """The concepts with more objects than shuffled data give to as many attributes."""
        sizes, quiet = (self.min_objects, self.min_attributes), Run(threads=run.threads)
        found = self.context.concepts(*sizes, SMALL_LATTICE, quiet)
        widths = count_bits(found.intents)
        most = np.full((widths.max(initial=0) + 1, _SHUFFLES), self.min_objects)
        for draw in range(_SHUFFLES):
            null = self._shuffled(run).context.concepts(*sizes, 100 * SMALL_LATTICE, quiet)
            np.maximum.at(
                most[:, draw], count_bits(null.intents).clip(max=len(most) - 1), null.supports
            )
        tails = np.sort(np.maximum.accumulate(most[::-1])[::-1])[:, -_TAIL:].astype(float)
        thresholds = np.array([chance_ceiling(tail, _SHUFFLES) for tail in tails])
        return found.take(found.supports > thresholds[widths])

    def _among_grown(self, run: Run) -> Concepts:
        """The best concept near each object, if it is above the permutation threshold."""

        def by_chance(seeds: Ints) -> Floats:
            best = run.map(self._shuffled(run)._best_near, seeds.tolist(), "Shuffled data")
            return np.array([surprise for _, surprise in best if surprise > -np.inf])

        n_objects = len(self.context.table)
        threshold = seeded_ceiling(n_objects, by_chance)
        # A gene has several concepts, so being in one is no reason to skip it as a seed.
        grown = run.map(self._best_near, range(n_objects), "Growing concepts")
        found = [concept for concept, surprise in grown if surprise > threshold]
        intents = np.concatenate([self.context.rows[:0], *(each.intents for each in found)])
        intents, first = np.unique(intents, axis=0, return_index=True)
        return Concepts(intents, np.array([found[i].supports[0] for i in first], np.int64))

    def _best_near(self, seed: int) -> tuple[Concepts, float]:
        """The most surprising concept on the greedy path from one object, and its surprise."""
        from biquarry_plugins.fca.surprising_kernels import narrow

        rows, room = self.context.rows, int(self._row_sizes[seed]) + 1
        intents = np.empty((room + 1, rows.shape[1]), np.uint64)
        supports, surprisals = np.empty(room, int), np.empty(room)
        n = narrow(rows, self._row_sizes, self._log_factorials, seed, intents, supports, surprisals)
        sizes, supports = count_bits(intents[:n]), supports[:n]
        surprise = surprisals[:n] * (1 - 1 / supports)
        for chosen, total in zip((supports, sizes), self.context.table.shape, strict=True):
            surprise -= [log_choices(total, count) for count in chosen.tolist()]
        surprise[(supports < self.min_objects) | (sizes < self.min_attributes)] = -np.inf
        best = int(surprise.argmax())
        return Concepts(intents[best : best + 1].copy(), supports[best : best + 1]), surprise[best]

    @cached_property
    def _row_sizes(self) -> Ints:
        return count_bits(self.context.rows)

    @cached_property
    def _log_factorials(self) -> Floats:
        return np.array([math.lgamma(n + 1) for n in range(self.context.table.shape[1] + 1)])
