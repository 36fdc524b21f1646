"""Gene sets matched to one dataset, and the test of gene lists against them."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from biquarry import GeneSets, InputError, PatternSet, examples
from biquarry.kit import Floats, Ints, Mask, offsets_of

_FEW = 0.05  # with a smaller share of both sides matched, the ids are of different kinds


class Lists(NamedTuple):
    """Lists of distinct genes of the universe."""

    offsets: Ints
    members: Ints

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)


class Tests(NamedTuple):
    """A row for each list, with the sets that it touches. Rows are padded with 0 hits and p = 1."""

    sets: Ints
    hits: Ints
    p: Floats
    ranked: Floats
    """Each row of `p` in rising order."""
    adjusted: Floats
    """The Benjamini-Hochberg value of each of `ranked`, over all tested sets."""


@dataclass(frozen=True)
class Annotation:
    """The universe is the data's genes that are in any set. Only sets within bounds are tested."""

    names: pd.Index
    descriptions: pd.Index
    sizes: Ints
    member_of_row: Ints
    """Each data row's place in the universe, or -1."""
    set_offsets: Ints
    sets_of_gene: Ints

    @classmethod
    def of(cls, gene_sets: GeneSets, ids: pd.Index, min_size: int, max_size: int) -> Self:
        """Match sets to the rows' ids. Rows with the same id are one gene."""
        listed = np.fromiter(chain.from_iterable(gene_sets.values()), object)
        codes, annotated = pd.factorize(listed)
        present = ids.dropna().unique()
        universe = present.intersection(pd.Index(annotated)).sort_values()
        if len(universe) <= _FEW * min(len(present), len(annotated)):
            raise InputError(
                f"Only {len(universe):,} of the data's {len(present):,} genes are in the gene "
                f"sets. The data have ids like {examples(present, 3)} and the sets like "
                f"{examples(annotated, 3)}. Use sets with the same kind of id, or name a column "
                "of the gene table that has it with --gene-id (the parameter gene_id)."
            )
        members: Ints = universe.get_indexer(pd.Index(annotated))[codes]
        owners: Ints = np.repeat(np.arange(len(gene_sets)), [len(s) for s in gene_sets.values()])
        members, owners = _distinct(members, owners, len(gene_sets), members >= 0)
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
            pd.Index(described.mask(described.str.fullmatch("(?i)|na|https?:.*", na=True))),
            sizes[tested],
            universe.get_indexer(ids),
            offsets_of(np.bincount(members[tested[owners]], minlength=len(universe))),
            (np.cumsum(tested) - 1)[owners[tested[owners]]],
        )

    @property
    def n_universe(self) -> int:
        return len(self.set_offsets) - 1

    def lists(self, patterns: PatternSet) -> Lists:
        """Each pattern's genes in the universe."""
        members = self.member_of_row[patterns.gene_rows]
        owners: Ints = np.repeat(np.arange(len(patterns)), patterns.n_genes)
        owners, members = _distinct(owners, members, self.n_universe, members >= 0)
        return Lists(offsets_of(np.bincount(owners, minlength=len(patterns))), members)

    def random_lists(self, sizes: Ints, rng: np.random.Generator) -> Lists:
        """Lists of these sizes, drawn from the universe by chance."""
        from biquarry_evaluators.enrichment.kernels import fill_random_lists

        offsets = offsets_of(sizes)
        members = np.empty(offsets[-1], np.int64)
        fill_random_lists(offsets, rng.random(len(members)), np.arange(self.n_universe), members)
        return Lists(offsets, members)

    def pieces(self, lists: Lists) -> list[Lists]:
        """The lists in short pieces of work."""
        size = int(np.clip(2**17 // self._most_touched(lists), 16, 2048))
        starts = range(0, len(lists.offsets) - 1, size)
        return [Lists(lists.offsets[at : at + size + 1], lists.members) for at in starts]

    def test(self, lists: Lists) -> Tests:
        """The hypergeometric upper tail of each list in each set."""
        from biquarry_evaluators.enrichment.kernels import fill_p_values

        shape = len(lists.offsets) - 1, self._most_touched(lists) + 1
        sets, hits, p = np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.ones(shape)
        index = self.set_offsets, self.sets_of_gene, self.sizes, self._log_factorials
        fill_p_values(lists.offsets, lists.members, *index, sets, hits, p)
        width = max(int(hits.any(axis=0).sum()), 1)
        sets, hits, p = sets[:, :width], hits[:, :width], p[:, :width]
        ranked = np.sort(p, axis=1)
        # Sets with no hit have p = 1. They change nothing but the number of tests.
        scaled = np.minimum(ranked * (len(self.names) / np.arange(1, width + 1)), 1)
        return Tests(sets, hits, p, ranked, np.minimum.accumulate(scaled[:, ::-1], axis=1)[:, ::-1])

    def _most_touched(self, lists: Lists) -> int:
        genes = lists.members[lists.offsets[0] : lists.offsets[-1]]
        links = offsets_of(self.set_offsets[genes + 1] - self.set_offsets[genes])
        most = np.diff(links[lists.offsets - lists.offsets[0]]).max(initial=1)
        return min(int(most), len(self.names))

    @cached_property
    def _log_factorials(self) -> Floats:
        return np.array([math.lgamma(n + 1) for n in range(self.n_universe + 1)])


def _distinct(major: Ints, minor: Ints, n_minor: int, kept: Mask) -> tuple[Ints, Ints]:
    """The kept pairs in order, each once."""
    keys = np.sort(major[kept].astype(np.int64) * n_minor + minor[kept])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], n_minor)
