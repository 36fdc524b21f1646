"""Fixed attributes of genes, such as protein families."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, GeneIdColumn, InputError, Miner, examples, read_gene_sets


class WithAttributes(Miner):
    """The parameters that add gene attributes to a context."""

    attributes: Path | None = Field(
        default=None, description="A long table of gene and attribute, or a GMT file."
    )
    attribute_prefix: str = Field(default="", description="Use only attributes that start so.")
    max_attributes: int = Field(
        default=25, ge=1, description="Use only so many: those that the most genes have."
    )
    gene_id: GeneIdColumn = None

    def gene_attributes(self, data: Dataset) -> pd.DataFrame:
        """Genes x attributes."""
        if self.attributes is None:
            return pd.DataFrame(index=data.genes)
        sets = read_gene_sets(self.attributes, ids=data.gene_map(self.gene_id).ids)
        gene_map = data.gene_map(self.gene_id, set().union(*sets.values()))
        known = set(gene_map.ids)
        wanted = sorted(name for name in sets if name.startswith(self.attribute_prefix))
        sizes = {name: len(known.intersection(sets[name])) for name in wanted}
        commonest = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])
        names = commonest[: self.max_attributes]
        if not names:
            raise InputError(
                f"No gene has an attribute. The data have ids like {examples(gene_map.ids, 3)}, "
                f"and {self.attributes} has {examples(next(iter(sets.values())), 3)} for "
                f"attributes like {examples(sets, 3)}. Check gene_id and attribute_prefix."
            )
        return pd.DataFrame(
            np.transpose([gene_map.rows_in(sets[name]) for name in names]), data.genes, names
        )

    def attribute_notes(self, used: pd.DataFrame) -> list[str]:
        if not self.attributes:
            return []
        share = used.any(axis=1).mean()
        return [
            f"Used the {used.shape[1]} commonest attributes, which {share:.0%} of the genes have."
        ]
