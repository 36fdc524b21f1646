"""Bimax (Prelic et al. 2006): the maximal submatrices of ones in a binarised matrix.

A pattern is genes G and conditions C with x[g, c] = 1 for every g in G and c in C, to which no gene
or condition can be added. These are the formal concepts of the binary matrix.
"""

from dataclasses import replace

import pandas as pd
from pydantic import Field

from biquarry import Dataset, Findings, PatternSet, Run
from biquarry_plugins.fca.concepts import ConceptMiner, is_binary


class Bimax(ConceptMiner):
    """Maximal blocks of genes that are all high, or all low, in a set of conditions.

    Listing all of them takes at least 2 genes and 2 conditions, unless you say otherwise.
    """

    name = "bimax"
    paper = "Prelic et al. 2006, Bioinformatics 22:1122"
    departures = "The paper lists all blocks; search=grow keeps large ones that beat chance."
    smallest = 2

    low_blocks: bool = Field(
        default=True,
        description="With search=grow and only the level high, also search the negated values.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        high = super().mine(data, run)
        is_grown = high.resolved["search"] == "grow" and [*high.tables["cuts"]] == ["high"]
        if not (self.low_blocks and is_grown) or is_binary(data):
            return high
        low = super().mine(data.with_values(-data.values), run)
        found = [
            replace(pattern, gene_columns={"sign": [sign] * len(pattern.genes)})
            for sign, side in ((1, high), (-1, low))
            for pattern in side.patterns
        ]
        found.sort(key=lambda pattern: -len(pattern.genes) * len(pattern.conditions))
        kept = found[: self.limit] if self.keep == "top" else found
        cuts = pd.concat(
            [-low.tables["cuts"].set_axis(["low"], axis=1), high.tables["cuts"]], axis=1
        )
        return replace(
            high, patterns=PatternSet.of(kept, data.genes, data.conditions), tables={"cuts": cuts}
        )
