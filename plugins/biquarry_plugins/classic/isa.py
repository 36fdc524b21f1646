"""The iterative signature algorithm, on many seeds at once."""

from functools import partial
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import Bicluster, Floats, best_distinct, collect, single_threaded, standardised

Thresholds = Annotated[list[Annotated[float, Field(ge=0)]], Field(min_length=1)]
_ROUNDS, _SETTLED = 100, 0.99
_SEEDS_AT_ONCE = 50


class Isa(Miner):
    """Genes and conditions that pick each other out, by thresholds on their mean scores.

    A module is kept if it is more robust than every module of the shuffled matrix.
    """

    name = "isa"
    needs = Needs.CENTRED | Needs.COMPLETE
    paper = "Bergmann, Ihmels and Barkai 2003"
    departures = (
        "Robustness and its filter follow the isa2 package. "
        "Of near-copies, that of the strictest thresholds stays."
    )

    gene_thresholds: Thresholds = Field(
        default=[2.0, 3.0], description="In standard deviations. Every pair of thresholds is run."
    )
    condition_thresholds: Thresholds = Field(default=[1.0, 1.5], description="Likewise.")
    n_seeds: int = Field(default=100, ge=1, description="Random starts for each pair.")
    limit: int = Field(default=100, ge=1, description="The most modules.")
    max_overlap: float = Field(
        default=0.5, ge=0, le=1, description="The share of the smaller's cells that two may share."
    )

    @field_validator("gene_thresholds", "condition_thresholds", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        return given.split(",") if isinstance(given, str) else np.atleast_1d(given).tolist()

    def mine(self, data: Dataset, run: Run) -> Findings:
        real = _normalised(data.values)
        null = _normalised(run.rng.permutation(data.values.ravel()).reshape(data.values.shape))
        # Seeds of several sizes: small ones reach small modules, and large ones are steadier.
        shares = np.resize([2, 10, 50], self.n_seeds)[:, None] / len(data.genes)
        seeds = run.rng.random((self.n_seeds, len(data.genes)), np.float32) < shares
        parts = np.array_split(seeds.astype(np.float32), -(-self.n_seeds // _SEEDS_AT_ONCE))
        found = []
        with single_threaded():
            pairs = product(self.gene_thresholds, self.condition_thresholds)
            for thresholds in sorted(pairs, key=lambda pair: (-pair[1], -pair[0])):
                by_chance, modules = (
                    [
                        m
                        for ms in run.map(partial(_modules, *matrices, *thresholds), parts)
                        for m in ms
                    ]
                    for matrices in (null, real)
                )
                ceiling = max((module.scores["robustness"] for module in by_chance), default=0)
                modules.sort(key=lambda module: -module.scores["robustness"])
                found += [module for module in modules if module.scores["robustness"] > ceiling]
        kept = best_distinct(
            collect(found, data), np.zeros(len(found)), self.limit, self.max_overlap
        )
        return Findings(
            kept, notes=["No module is more robust than shuffled data's."] * (not found)
        )


def _normalised(values: Floats) -> tuple[Floats, Floats]:
    """Genes x conditions with standard conditions, and conditions x genes with standard genes."""
    return standardised(values.T).T.astype(np.float32), standardised(values).T.astype(np.float32)


def _modules(
    to_conditions: Floats, to_genes: Floats, gene_cut: float, condition_cut: float, genes: Floats
) -> list[Bicluster]:
    """The fixed points that these seeds x genes reach."""
    found = []
    for _ in range(_ROUNDS):
        conditions = _thresholded(genes @ to_conditions, condition_cut)
        gene_scores = conditions @ to_genes
        before, genes = genes, _thresholded(gene_scores, gene_cut)
        is_settled = np.abs(np.einsum("ij,ij->i", before, genes)) > _SETTLED * np.linalg.norm(
            before, axis=1
        )
        for down, across, own in zip(
            *(a[is_settled] for a in (genes, conditions, gene_scores)), strict=True
        ):
            rows, columns = np.flatnonzero(down), np.flatnonzero(across)
            both_ways = (down @ own) * (down[rows] @ to_conditions[rows] @ across)
            sign = np.sign(down.sum()) or 1  # most genes count as positive
            genes_have = {
                "sign": np.sign(sign * down[rows]).astype(int),
                "weight": np.abs(down[rows]),
            }
            scores = {"robustness": np.sqrt(abs(both_ways))}
            found += [
                Bicluster(rows, columns, scores, genes_have, {"weight": sign * across[columns]})
            ] * (len(rows) > 1)
        if not len(genes := genes[~is_settled & genes.any(axis=1)]):
            break
    return found


def _thresholded(scores: Floats, cut: float) -> Floats:
    """Each row's scores that are over `cut` deviations from its mean, scaled to length 1."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    centred *= centred
    kept = scores * (centred > cut**2 * centred.mean(axis=1, keepdims=True))
    kept /= np.sqrt(np.einsum("ij,ij->i", kept, kept)).clip(1e-30)[:, None]
    return np.asarray(kept)
