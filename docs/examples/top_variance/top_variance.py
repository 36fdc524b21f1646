"""A complete third-party plugin."""

import numpy as np
from pydantic import Field

from biquarry import Dataset, Miner, Pattern, Run, hookimpl


class TopVariance(Miner):
    """The most variable genes, over all conditions."""

    name = "top-variance"
    n_genes: int = Field(default=20, gt=1, description="Genes to keep.")

    def mine(self, data: Dataset, run: Run) -> list[Pattern]:
        rows = np.argsort(-np.nanvar(data.values, axis=1))[: self.n_genes]
        return [Pattern(genes=data.genes[rows], conditions=data.conditions)]


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [TopVariance]
