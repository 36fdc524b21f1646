"""Patterns drawn uniformly at random, which show what any measure gives by chance."""

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, PatternSet, Run
from biquarry.kit import Ints, pack


class RandomSets(Miner):
    """Genes and conditions drawn by chance, without a look at the values."""

    name = "random"
    needs = Needs.MIXED

    n_patterns: int = Field(default=100, ge=1, le=10**7, description="Patterns to draw.")
    n_genes: int = Field(default=50, ge=1, description="Genes in each, or all if there are fewer.")
    n_conditions: int = Field(default=15, ge=1, description="Conditions in each, likewise.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        rows = self._draw(data.genes, self.n_genes, run)
        columns = self._draw(data.conditions, self.n_conditions, run)
        held = np.zeros((self.n_patterns, len(data.conditions)), bool)
        np.put_along_axis(held, columns, True, axis=1)
        offsets = np.arange(self.n_patterns + 1) * rows.shape[1]
        patterns = PatternSet(data.genes, data.conditions, offsets, rows.ravel(), pack(held))
        sizes = {"n_genes": rows.shape[1], "n_conditions": columns.shape[1]}
        return Findings(patterns, resolved=sizes)

    def _draw(self, ids: pd.Index, size: int, run: Run) -> Ints:
        """A row of positions for each pattern. The draws follow the ids, not the file's order."""
        by_id, size = ids.argsort().astype(np.int32), min(size, len(ids))
        return np.array(
            [run.rng.choice(by_id, size, replace=False) for _ in range(self.n_patterns)]
        )
