"""Gene sets matched to one dataset, and the test of gene lists against them."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from biquarry import Dataset, GeneSets, InputError, Run
from biquarry.kit import Floats, Ints, offsets_of
from biquarry_evaluators.universe import Lists, Universe, distinct_pairs

TASK = "Testing gene sets"


class Tests(NamedTuple):
    """A row for each list, with the sets that it touches. Rows are padded with 0 hits and p = 1."""

    sets: Ints
    hits: Ints
    p: Floats


@dataclass(frozen=True)
class Annotation:
    """The universe is the data's genes that are in any set. Only sets within bounds are tested."""

    names: pd.Index
    descriptions: pd.Index
    sizes: Ints
    universe: Universe
    set_offsets: Ints
    sets_of_gene: Ints
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, gene_sets: GeneSets, data: Dataset, gene_id: str | None, min_size: int, max_size: int
    ) -> Self:
        """Match sets to the rows' ids. Rows with the same id are one gene."""
        listed = np.fromiter(chain.from_iterable(gene_sets.values()), object)
        codes, annotated = pd.factorize(listed)
        universe = Universe.of(data, gene_id, pd.Index(annotated), "gene sets")
        members: Ints = universe.genes.get_indexer(pd.Index(annotated))[codes]
        owners: Ints = np.repeat(np.arange(len(gene_sets)), [len(s) for s in gene_sets.values()])
        members, owners = distinct_pairs(members, owners, len(gene_sets), members >= 0)
        sizes = np.bincount(owners, minlength=len(gene_sets))
        tested = (sizes >= min_size) & (sizes <= max_size)
        if not tested.any():
            raise InputError(
                f"No gene set has {min_size} to {max_size} of the data's genes. "
                "Change min_size or max_size."
            )
        names = pd.Index(list(gene_sets))[tested]
        # Where a GMT file has no description, it has a link or "na".
        described = pd.Series(getattr(gene_sets, "descriptions", {}), dtype=object).reindex(names)
        return cls(
            names,
            pd.Index(
                described.mask(described.str.fullmatch("(?i)|na|https?:.*", na=True)), dtype=object
            ),
            sizes[tested],
            universe,
            offsets_of(np.bincount(members[tested[owners]], minlength=len(universe))),
            (np.cumsum(tested) - 1)[owners[tested[owners]]],
        )

    def random_lists(self, sizes: Ints, rng: np.random.Generator) -> Lists:
        """Lists of these sizes, drawn from the universe by chance."""
        from biquarry_evaluators.enrichment.kernels import fill_random_lists

        offsets = offsets_of(sizes)
        members = np.empty(offsets[-1], np.int64)
        fill_random_lists(offsets, rng.random(len(members)), np.arange(len(self.universe)), members)
        return Lists(offsets, members)

    def pieces(self, lists: Lists) -> list[Lists]:
        """The lists in short pieces of work."""
        size = int(np.clip(2**17 // self._most_touched(lists), 16, 2048))
        starts = range(0, max(len(lists.offsets) - 1, 1), size)
        return [Lists(lists.offsets[at : at + size + 1], lists.members) for at in starts]

    def test(self, lists: Lists) -> Tests:
        """The hypergeometric upper tail of each list in each set."""
        from biquarry_evaluators.enrichment.kernels import fill_p_values

        shape = len(lists.offsets) - 1, self._most_touched(lists) + 1
        sets = np.zeros(shape, np.int32)
        hits = np.zeros(shape, np.int32)
        p = np.ones(shape)
        index = self.set_offsets, self.sets_of_gene, self.sizes, self._log_factorials
        fill_p_values(lists.offsets, lists.members, *index, sets, hits, p)
        width = max(int(hits.any(axis=0).sum()), 1)
        return Tests(sets[:, :width], hits[:, :width], p[:, :width])

    def best_p(self, lists: Lists, run: Run) -> Floats:
        """Each list's lowest p-value in any set."""
        pieces = self.pieces(lists)
        return np.concatenate(
            [*run.map(lambda piece: self.test(piece).p.min(axis=1), pieces, TASK)]
        )

    def _most_touched(self, lists: Lists) -> int:
        genes = lists.members[lists.offsets[0] : lists.offsets[-1]]
        links = offsets_of(self.set_offsets[genes + 1] - self.set_offsets[genes])
        most = np.diff(links[lists.offsets - lists.offsets[0]]).max(initial=1)
        return min(int(most), len(self.names))

    @cached_property
    def _log_factorials(self) -> Floats:
        return np.array([math.lgamma(n + 1) for n in range(len(self.universe) + 1)])
