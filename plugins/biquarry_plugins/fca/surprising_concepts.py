"""The concepts of a context that are larger than those of permuted data.

In a table of n objects and m attributes, a concept of k objects and l attributes has

    surprise = -(1 - 1 / k) sum of ln(f C(r, l) / C(m, l)) - ln C(n, k) - ln C(m, l).

The sum is over its objects, and r is an object's number of attributes. So each term is about
the probability that the object would have all l attributes by chance. f is the product of those
attributes' relative frequencies, since the extreme levels of noisy samples meet more often. With
several levels, C(r, l) / C(m, l) is a product over them, since a gene that is often up stays so.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from biquarry import Dataset, Run
from biquarry.kit import (
    Bits,
    Concepts,
    Context,
    Floats,
    Ints,
    TooManyConcepts,
    chance_threshold,
    count_bits,
    log_choices,
    pack,
    seeded_threshold,
    typical_counts,
    unpack,
)

SMALL_LATTICE = 1000
_SEARCHES = 19


@dataclass(frozen=True)
class SurprisingConcepts:
    """A context, the level of each of its attributes, and the least size of a concept."""

    context: Context
    levels: Ints
    min_objects: int
    min_attributes: int

    def find(self, data: Dataset, context_of: Callable[[Floats], Context], run: Run) -> Concepts:
        """Every concept of a small lattice is tried. Of a larger one, most are missed.

        The context is `context_of(data.values)`. Permuted values are cut into levels anew.
        """

        def by_chance(permuted: Floats) -> SurprisingConcepts:
            return replace(self, context=context_of(permuted))

        with suppress(TooManyConcepts):
            found, excess = self._all(SMALL_LATTICE, run)
            threshold = chance_threshold(
                lambda permuted: by_chance(permuted)._all(100 * SMALL_LATTICE, run)[1],
                data.values,
                run,
                strata=data.strata,
                counts=typical_counts(data),
                n_searches=_SEARCHES,
            )
            return found.take(excess > max(threshold.score, 0))

        def surprises(permuted: Floats, seeds: Ints) -> Floats:
            best = by_chance(permuted)._best_near_each(seeds, run, "Permuted data")
            return np.array([surprise for _, surprise in best if surprise > -np.inf])

        threshold = seeded_threshold(surprises, data.values, run, data.strata, typical_counts(data))
        return self._grown(threshold.score, run)

    def _all(self, limit: int, run: Run) -> tuple[Concepts, Floats]:
        """The concepts, and the Poisson log likelihood ratio of each one's number of objects."""
        sizes, logs = (self.min_objects, self.min_attributes), self._log_factorials
        found = self.context.concepts(*sizes, limit, Run(threads=run.threads))
        widths, which = np.unique(count_bits(found.intents), return_inverse=True)
        rows, counts = np.unique(self._row_sizes, return_counts=True)
        spare = rows - widths[:, None]
        ways = logs[rows] - logs[spare.clip(0)] - (logs[-1] - logs[-1 - widths])[:, None]
        expected = (np.exp(np.where(spare < 0, -np.inf, ways)) @ counts)[which].clip(1e-300)
        excess = found.supports * np.log(found.supports / expected) - found.supports + expected
        return found, np.where(found.supports > expected, excess, 0)

    def _grown(self, threshold: float, run: Run) -> Concepts:
        """The best concept near each object, if it is above the threshold."""
        # A gene has several concepts, so being in one is no reason to skip it as a seed.
        grown = self._best_near_each(np.arange(len(self.context.table)), run, "Growing concepts")
        found = [concept for concept, surprise in grown if surprise > threshold]
        intents = np.concatenate([self.context.rows[:0], *(each.intents for each in found)])
        intents, first = np.unique(intents, axis=0, return_index=True)
        return Concepts(intents, np.array([found[i].supports[0] for i in first], np.int64))

    def _best_near_each(self, seeds: Ints, run: Run, task: str) -> Iterator[tuple[Concepts, float]]:
        """Seeds with the same attributes, as are common with few conditions, are grown once."""
        first = np.unique(self.context.rows[seeds], axis=0, return_index=True)[1]
        return run.map(self._best_near, seeds[first].tolist(), task)

    def _best_near(self, seed: int) -> tuple[Concepts, float]:
        """The most surprising concept on the greedy path from one object, and its surprise."""
        from biquarry_plugins.fca.surprising_kernels import narrow

        rows, room = self.context.rows, int(self._row_sizes[seed]) + 1
        intents = np.empty((room + 1, rows.shape[1]), np.uint64)
        supports, surprisals = np.empty(room, int), np.empty(room)
        n = narrow(
            rows, self._level_bits, self._log_factorials, seed, intents, supports, surprisals
        )
        sizes, supports = count_bits(intents[:n]), supports[:n]
        common = unpack(intents[:n], len(self._log_frequencies)) @ self._log_frequencies
        surprise = (surprisals[:n] / supports - common) * (supports - 1)
        for chosen, total in zip((supports, sizes), self.context.table.shape, strict=True):
            surprise -= [log_choices(total, count) for count in chosen.tolist()]
        surprise[(supports < self.min_objects) | (sizes < self.min_attributes)] = -np.inf
        best = int(surprise.argmax())
        return Concepts(intents[best : best + 1].copy(), supports[best : best + 1]), surprise[best]

    @cached_property
    def _row_sizes(self) -> Ints:
        return count_bits(self.context.rows)

    @cached_property
    def _log_frequencies(self) -> Floats:
        """Of each attribute, relative to the mean frequency in its level."""
        counts = self.context.table.sum(axis=0).clip(1)
        means = np.bincount(self.levels, counts) / np.bincount(self.levels)
        return np.asarray(np.log(counts / means[self.levels]))

    @cached_property
    def _level_bits(self) -> Bits:
        return pack(self.levels == np.unique(self.levels)[:, None])

    @cached_property
    def _log_factorials(self) -> Floats:
        return np.array([math.lgamma(n + 1) for n in range(self.context.table.shape[1] + 1)])
