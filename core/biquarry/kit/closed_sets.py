"""Formal concepts of a binary table, which are its maximal submatrices of ones.

Rows are called objects, and columns attributes. A concept is a pair (A, B) in which the extent A
is all objects that have every attribute of B, and the intent B is all attributes that every object
of A has (see Choi et al. 2008). They are listed by the Close-by-One algorithm.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from biquarry.model.arrays import Bits, Ints, Mask, count_bits, offsets_of, pack, unpack
from biquarry.model.run import Run

_TASKS_AT_ONCE = 256
_INTENTS_IN_A_TASK = 2**15
_SEEN_PER_KEPT = 20  # a search may pass through so many intents for each that it may keep


class TooManyConcepts(Exception):
    """`Context.concepts` raises this when there are more concepts than its limit.

    Examples
    --------
    >>> from biquarry import kit
    >>> try:
    ...     kit.Context(np.eye(5, dtype=bool)).concepts(1, 1, limit=3, run=bq.Run())
    ... except kit.TooManyConcepts:
    ...     print("Raise the limit.")
    Raise the limit.
    """


class Concepts(NamedTuple):
    """Concepts, given by their attributes. `Context.extents` lists their objects.

    Parameters
    ----------
    intents : array of uint64
        For each concept, its attributes as a row of bits.
    supports : array of int
        For each concept, the number of its objects.

    Examples
    --------
    >>> from biquarry import kit
    >>> concepts = kit.Concepts(kit.pack([[1, 0], [1, 1]]), np.array([5, 2]))
    >>> kit.unpack(concepts.take(concepts.supports > 2).intents, 2).tolist()
    [[True, False]]
    """

    intents: Bits
    supports: Ints

    def take(self, which: Ints | Mask | slice) -> Concepts:
        """Select some of the concepts.

        Parameters
        ----------
        which : ndarray or slice
            Their positions, or a Boolean mask.

        Returns
        -------
        Concepts
        """
        return Concepts(self.intents[which], self.supports[which])


class Context:
    """A binary table whose formal concepts can be listed.

    Parameters
    ----------
    table : array of bool
        Which objects (rows) have which attributes (columns).

    Examples
    --------
    >>> from biquarry import kit
    >>> context = kit.Context(np.array([[1, 1, 0], [1, 1, 1], [0, 0, 1]], bool))
    >>> concepts = context.concepts(min_objects=2, min_attributes=2, limit=100, run=bq.Run())
    >>> kit.unpack(concepts.intents, 3).tolist()
    [[True, True, False]]
    >>> context.extents(concepts, bq.Run())[1].tolist()
    [0, 1]
    """

    def __init__(self, table: Mask) -> None:
        self.table = table
        self.rows, self.columns = pack(table), pack(np.ascontiguousarray(table.T))
        self.everyone = pack(np.ones(len(table), bool))

    def concepts(self, min_objects: int, min_attributes: int, limit: int, run: Run) -> Concepts:
        """List every concept of at least a given size.

        Parameters
        ----------
        min_objects, min_attributes : int
            The least size. With 0, the top and the bottom of the lattice are listed too.
        limit : int
            With more concepts than this, or a far longer search, it raises TooManyConcepts.
        run : Run
            It gives the threads and shows the progress.

        Returns
        -------
        Concepts
            The concepts, in an order that does not depend on the number of threads.
        """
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
        """List the objects of some concepts.

        Parameters
        ----------
        concepts : Concepts
            Concepts of this context.
        run : Run
            It gives the threads and shows the progress.

        Returns
        -------
        offsets, objects : array of int
            Concept i has the objects `objects[offsets[i]:offsets[i + 1]]`.
        """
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
    """Find the edges of the Hasse diagram of some sets, ordered by inclusion.

    Parameters
    ----------
    sets : array of uint64
        Distinct sets as rows of bits.
    run : Run
        It gives the threads and shows the progress.

    Returns
    -------
    array of int
        A row (i, j) for each set i that lies inside set j with no other set between them.

    Examples
    --------
    >>> from biquarry import kit
    >>> sets = kit.pack([[1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> kit.covering_pairs(sets, bq.Run()).tolist()
    [[0, 1], [1, 2]]
    """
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
