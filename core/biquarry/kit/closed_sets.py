"""Closed sets of a binary context: formal concepts, and maximal all-ones submatrices."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from biquarry.model.arrays import Bits, Ints, Mask, count_bits, offsets_of, pack, unpack
from biquarry.model.run import Run

_TASKS_AT_ONCE = 256
_INTENTS_IN_A_TASK = 2**15
_SEEN_PER_KEPT = 20  # a search may pass through so many intents for each that it may keep


class TooManyConcepts(Exception):
    """An enumeration passed its limit."""


class Concepts(NamedTuple):
    """Concepts by their attributes alone, with the number of objects of each."""

    intents: Bits
    supports: Ints

    def take(self, which: Ints | Mask | slice) -> "Concepts":
        return Concepts(self.intents[which], self.supports[which])


class Context:
    """Which objects (rows) have which attributes (columns)."""

    def __init__(self, table: Mask) -> None:
        self.table = table
        self.rows, self.columns = pack(table), pack(np.ascontiguousarray(table.T))
        self.everyone = pack(np.ones(len(table), bool))

    def concepts(self, min_objects: int, min_attributes: int, limit: int, run: Run) -> Concepts:
        """Every concept of at least this size, the top and the bottom too, or TooManyConcepts."""
        n_objects, n_attributes = self.table.shape
        top = pack(self.table.all(axis=0))
        ends = Concepts(
            np.array([top, pack(np.ones(n_attributes, bool))]), np.array([n_objects, 0])
        )
        wanted = (ends.supports >= min_objects) & (count_bits(ends.intents) >= min_attributes)
        wanted[1] &= not self.table.all(axis=1).any()  # else the bottom has objects, like any other
        parts, tasks = [ends.take(wanted)], [np.array([top, np.zeros_like(top)])]
        n_found, n_seen = int(wanted.sum()), 0
        explore = partial(self._explore, max(min_objects, 1), min_attributes)
        quiet = Run(0, run.threads)
        with run.progress("Listing concepts") as advance:
            while tasks:
                tasks, batch = tasks[:-_TASKS_AT_ONCE], tasks[-_TASKS_AT_ONCE:]
                for part, deferred, seen in quiet.map(explore, batch):
                    parts.append(part)
                    tasks += list(deferred)
                    n_found, n_seen = n_found + len(part.supports), n_seen + seen
                    if n_found > limit or n_seen > _SEEN_PER_KEPT * max(limit, 10**5):
                        raise TooManyConcepts
                    advance()
        return Concepts._make(map(np.concatenate, zip(*parts, strict=True)))

    def extents(self, concepts: Concepts, run: Run) -> tuple[Ints, Ints]:
        """The concepts' objects, as offsets and one flat list."""
        from biquarry.kit.closed_kernels import fill_extents

        offsets = offsets_of(concepts.supports)
        objects = np.empty(offsets[-1], np.int32)
        fill = partial(fill_extents, self.columns, self.everyone)
        run.each(
            lambda part: fill(concepts.intents[part], offsets[part], objects),
            len(concepts.supports),
            2**20 // len(self.everyone),
            "Listing genes",
        )
        return offsets, objects

    def _explore(
        self, min_objects: int, min_attributes: int, task: Bits
    ) -> tuple[Concepts, Bits, int]:
        from biquarry.kit.closed_kernels import explore

        levels, width = max(self._longest_chain + 2, 64), task.shape[1]
        room = max(256, min(_INTENTS_IN_A_TASK, 2**22 // self.table.shape[1]))
        found, supports = np.empty((room, width), np.uint64), np.empty(room, np.int64)
        deferred = np.empty((2 * levels, 2, width), np.uint64)
        context = self.rows, self.columns, self.everyone
        n, n_deferred, seen = explore(
            *context, task, min_objects, min_attributes, found, supports, deferred
        )
        return Concepts(found[:n].copy(), supports[:n].copy()), deferred[:n_deferred].copy(), seen

    @cached_property
    def _longest_chain(self) -> int:
        return min(int(count_bits(self.rows).max(initial=0)), len(self.table))


def covering_pairs(sets: Bits, run: Run) -> Ints:
    """The edges of the Hasse diagram of distinct sets: rows of a set and a smallest superset."""
    from biquarry.kit.closed_kernels import find_covers

    by_size = np.argsort(count_bits(sets), kind="stable")
    sets = sets[by_size]
    blocks = (
        unpack(sets[at : at + 2**16], 64 * sets.shape[1]) for at in range(0, len(sets), 2**16)
    )
    holders = np.concatenate(
        [np.zeros((64 * sets.shape[1], 0), np.uint64), *(pack(b.T) for b in blocks)], axis=1
    )
    size = int(np.clip(2**28 // max(len(sets), 1), 16, 2048))

    def find(first: int, room: int = 16 * size) -> Ints:
        pairs = np.empty((room, 2), np.int64)
        count = find_covers(sets, holders, first, min(first + size, len(sets)), pairs)
        return pairs[:count].copy() if count <= room else find(first, count)

    found = run.map(find, range(0, len(sets), size), "Ordering concepts")
    return by_size.take(np.concatenate([np.zeros((0, 2), np.int64), *found]))
