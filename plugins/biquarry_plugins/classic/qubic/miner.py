"""QUBIC (Li et al. 2009): blocks of genes that have the same discrete levels.

The weight of a pair of genes is the number of conditions in which they have the same level. From
the heaviest pair, genes are added greedily to maximise

    min(number of genes, number of conditions in which all of them agree).

This core is then extended by the conditions and the genes that agree with most of it.
"""

import numpy as np
from pydantic import Field

from biquarry import Dataset, Discretizer, Findings, Levels, Miner, Run
from biquarry.kit import (
    Bicluster,
    Bits,
    CountOrAuto,
    Ints,
    Mask,
    MaxOverlap,
    best_distinct,
    collect,
    count_bits,
    pack,
)


class Qubic(Miner):
    """Genes that are up and down in the same conditions, with those that do the opposite."""

    name = "qubic"
    paper = "Li et al. 2009"
    departures = "Near-copies are dropped, which the authors' program does only on request."

    discretizer: Discretizer = Field(
        default={"name": "qualitative"},
        validate_default=True,
        description="What turns values into symbols. The first level is opposite to the last.",
    )
    n_biclusters: int = Field(default=100, ge=1, description="The most biclusters.")
    consistency: float = Field(
        default=0.95, gt=0.5, le=1, description="The share of a row or column that must agree."
    )
    min_conditions: CountOrAuto = Field(
        default="auto", description="The paper's k. auto: a twentieth of all, and at least 2."
    )
    max_overlap: MaxOverlap = 0.5

    def mine(self, data: Dataset, run: Run) -> Findings:
        from biquarry_plugins.classic.qubic.kernels import best_partners, core_of

        least = self.min_conditions
        least = max(2, len(data.conditions) // 20) if least == "auto" else least
        symbols = _symbols(self.discretizer.discretize(data))
        bits = pack(symbols.reshape(len(symbols), -1))
        by_word = bits.T.copy()
        partners, weights = np.zeros((2, len(bits)), np.int64)
        run.each(
            lambda part: best_partners(by_word, part.start, partners[part], weights[part]),
            len(bits),
            256,
            "Weighing pairs",
        )
        # The heaviest pair with an unused gene is always some unused gene with its best partner.
        used, found = np.zeros(len(bits), bool), list[Bicluster]()
        for gene in np.argsort(-weights, kind="stable"):
            if weights[gene] < least or len(found) == 2 * self.n_biclusters:
                break
            if not used[gene]:
                found.append(
                    self._expanded(core_of(bits, gene, partners[gene], least), symbols, bits)
                )
                used[found[-1].rows] = True
        patterns = collect(found, data)
        areas = patterns.n_genes * patterns.n_conditions
        why = f"No two genes have equal symbols in {least} conditions."
        kept = best_distinct(patterns, areas, self.n_biclusters, self.max_overlap)
        return Findings(kept, resolved={"min_conditions": least}, if_empty=why)

    def _expanded(self, core: Ints, symbols: Mask, bits: Bits) -> Bicluster:
        """Add the columns that are consistent enough, then the genes, then their opposites."""
        agreed = symbols[core].mean(axis=0) >= self.consistency
        columns = np.flatnonzero(agreed.any(axis=0))
        needed = max(int(self.consistency * len(columns)), min(len(columns), 2))
        same, opposite = (
            count_bits(bits & pack(w.ravel())) >= needed for w in (agreed, agreed[::-1])
        )
        same[core] = True
        rows = np.flatnonzero(same | opposite)
        # Levels run from low to high. A core that is low in all its conditions has the sign -1.
        sign = 1 if agreed[len(agreed) // 2 :].any() else -1
        return Bicluster(rows, columns, gene_columns={"sign": np.where(same[rows], sign, -sign)})


def _symbols(levels: Levels) -> Mask:
    """Genes x levels x conditions."""
    return np.stack([levels.first == code for code in range(len(levels.names))], axis=1)
