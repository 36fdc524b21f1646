"""The data's genes that an outside resource knows, such as gene sets or a network."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from biquarry import Dataset, GeneMap, InputError, PatternSet, examples
from biquarry.kit import Ints, Mask, gather, offsets_of


class Lists(NamedTuple):
    """Lists of distinct genes of the universe."""

    offsets: Ints
    members: Ints

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)


@dataclass(frozen=True)
class Universe:
    """The genes in order of id, and the places among them of each data row's genes."""

    genes: pd.Index
    of_rows: Lists
    notes: list[str]

    @classmethod
    def of(cls, data: Dataset, gene_id: str | None, known: pd.Index, resource: str) -> Self:
        """Match the rows' ids. Rows with the same id are one gene."""
        gene_map = data.gene_map(gene_id, known)
        present = gene_map.ids.unique()
        genes = present.intersection(known).sort_values()
        if len(genes) <= GeneMap.LEAST_SHARED * min(len(present), len(known)):
            raise InputError(
                f"Only {len(genes):,} of the data's {len(present):,} genes are in the {resource}. "
                f"The data have ids like {examples(present, 3)}, and the {resource} like "
                f"{examples(known, 3)}. Use the same kind of id, give --organism or --gene-info, "
                "or name the gene column that has it with --gene-id (the parameter gene_id)."
            )
        places = genes.get_indexer(gene_map.ids)
        n_places = np.bincount(gene_map.rows[places >= 0], minlength=gene_map.n_rows)
        return cls(
            genes, Lists(offsets_of(n_places), places[places >= 0]), gene_map.notes(resource)
        )

    def __len__(self) -> int:
        return len(self.genes)

    @property
    def share_matched(self) -> float:
        return float(np.mean(self.of_rows.sizes > 0))

    def lists(self, patterns: PatternSet, numbers: Ints | None = None, count: int = 0) -> Lists:
        """Each pattern's genes in the universe.

        Or `count` other lists, if `numbers` gives the list of each of the patterns' `gene_rows`.
        """
        if numbers is None:
            numbers, count = np.repeat(np.arange(len(patterns)), patterns.n_genes), len(patterns)
        members = self.of_rows.members[gather(self.of_rows.offsets, patterns.gene_rows)]
        owners: Ints = np.repeat(numbers, self.of_rows.sizes[patterns.gene_rows])
        owners, members = distinct_pairs(owners, members, len(self), members >= 0)
        return Lists(offsets_of(np.bincount(owners, minlength=count)), members)


def distinct_pairs(major: Ints, minor: Ints, n_minor: int, kept: Mask) -> tuple[Ints, Ints]:
    """The kept pairs in order, each once."""
    keys = np.sort(major[kept].astype(np.int64) * n_minor + minor[kept])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], n_minor)
