"""The iterative signature algorithm (Bergmann, Ihmels and Barkai 2003), on many seeds at once.

A module is a fixed point of the gene scores g and the condition scores c under

    c = threshold(g X_c),    g = threshold(X_g c).

X_c and X_g are the matrix with standardised conditions and with standardised genes. The threshold
keeps the scores that are far from their mean, and scales them to length 1. A module's robustness
is sqrt(|g X_c c| |g X_g c|), and a gene's weight is |g|.
"""

from functools import partial
from itertools import chain, product
from typing import Annotated

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import (
    Bicluster,
    Floats,
    Listed,
    MaxOverlap,
    best_distinct,
    chance_threshold,
    collect,
    filled,
    single_threaded,
    standardised,
    typical_counts,
)
from biquarry_plugins.classic.unions import better_part

Thresholds = Annotated[Listed[Annotated[float, Field(ge=0)]], Field(min_length=1)]
_ROUNDS, _SETTLED = 100, 0.99
_SEEDS_AT_ONCE = 50
_ERROR_RATE = 0.01  # over all pairs of thresholds


class Isa(Miner):
    """Genes and conditions that pick each other out, by thresholds on their mean scores.

    A module is kept if permuted data rarely have one so robust. A gap gets its gene's mean.
    """

    name = "isa"
    meanings = {
        "robustness": "How strongly its genes and conditions reproduce each other's scores.",
    }
    needs = Needs.CENTRED
    paper = "Bergmann, Ihmels and Barkai 2003"
    departures = (
        "Robustness follows the isa2 package, and its filter is stricter. "
        "Of near-copies, that of the strictest thresholds stays. "
        "A module that is the union of two others is dropped."
    )

    gene_thresholds: Thresholds = Field(
        default=[2.0, 3.0], description="In standard deviations. Every pair of thresholds is run."
    )
    condition_thresholds: Thresholds = Field(default=[1.0, 1.5], description="Likewise.")
    n_seeds: int = Field(default=100, ge=1, description="Random starts for each pair.")
    limit: int = Field(default=100, ge=1, description="The most modules.")
    max_overlap: MaxOverlap = 0.5

    def mine(self, data: Dataset, run: Run) -> Findings:
        real = _normalised(data.values)
        # Seeds of several sizes: small ones reach small modules, and large ones are steadier.
        shares = np.resize([2, 10, 50], self.n_seeds)[:, None] / len(data.genes)
        seeds = run.rng.random((self.n_seeds, len(data.genes)), np.float32) < shares
        parts = np.array_split(seeds.astype(np.float32), -(-self.n_seeds // _SEEDS_AT_ONCE))

        def fixed_points(
            matrices: tuple[Floats, Floats], cuts: tuple[float, float]
        ) -> list[Bicluster]:
            return [*chain.from_iterable(run.map(partial(_modules, *matrices, *cuts), parts))]

        def robustness(cuts: tuple[float, float], permuted: Floats) -> Floats:
            # Seeds that lead to one module count once.
            modules = fixed_points(_normalised(permuted), cuts)
            return np.array([round(module.scores["robustness"], 2) for module in modules])

        found, pairs = [], [*product(self.gene_thresholds, self.condition_thresholds)]
        with single_threaded():
            for cuts in sorted(pairs, key=lambda pair: (-pair[1], -pair[0])):
                threshold = chance_threshold(
                    partial(robustness, cuts),
                    data.values,
                    run,
                    strata=data.strata,
                    counts=typical_counts(data),
                    error_rate=_ERROR_RATE / len(pairs),
                )
                modules = sorted(fixed_points(real, cuts), key=lambda m: -m.scores["robustness"])
                robust = [m for m in modules if m.scores["robustness"] > threshold.score]
                found += _without_unions(robust, len(data.genes))
        kept = best_distinct(
            collect(found, data), np.zeros(len(found)), self.limit, self.max_overlap
        )
        return Findings(kept, if_empty="No module is more robust than permuted data's.")


def _without_unions(modules: list[Bicluster], n_genes: int) -> list[Bicluster]:
    """Drop a module if two disjoint ones within it explain more variance."""
    rows = np.zeros((len(modules), n_genes), bool)
    for row, module in zip(rows, modules, strict=True):
        row[module.rows] = True
    variances = np.square([module.scores["robustness"] for module in modules])
    return [m for n, m in enumerate(modules) if better_part(rows, variances, n) == n]


def _normalised(values: Floats) -> tuple[Floats, Floats]:
    """Genes x conditions with standard conditions, and conditions x genes with standard genes."""
    values = filled(values)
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
        agreement = np.abs(np.einsum("ij,ij->i", before, genes))
        is_settled = agreement > _SETTLED * np.linalg.norm(before, axis=1)
        for seed in np.flatnonzero(is_settled & (np.count_nonzero(genes, axis=1) > 1)):
            found.append(_module(genes[seed], conditions[seed], gene_scores[seed], to_conditions))
        if not len(genes := genes[~is_settled & genes.any(axis=1)]):
            break
    return found


def _module(
    genes: Floats, conditions: Floats, gene_scores: Floats, to_conditions: Floats
) -> Bicluster:
    """A fixed point as a bicluster, from its thresholded gene and condition scores.

    Negating both gives the same fixed point. If all condition scores have one sign, they are made
    positive, so that a gene of sign +1 is high in them. Otherwise the majority of genes gets +1.
    """
    rows, columns = np.flatnonzero(genes), np.flatnonzero(conditions)
    both_ways = (genes @ gene_scores) * (genes[rows] @ to_conditions[rows] @ conditions)
    directions = np.unique(np.sign(conditions[columns]))
    sign = directions[0] if len(directions) == 1 else np.sign(genes.sum()) or 1
    return Bicluster(
        rows,
        columns,
        {"robustness": float(np.sqrt(abs(both_ways)))},
        {"sign": np.sign(sign * genes[rows]).astype(int), "weight": np.abs(genes[rows])},
        {"weight": sign * conditions[columns]},
    )


def _thresholded(scores: Floats, cut: float) -> Floats:
    """Each row's scores that are over `cut` deviations from its mean, scaled to length 1."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    centred *= centred
    kept = scores * (centred > cut**2 * centred.mean(axis=1, keepdims=True))
    kept /= np.sqrt(np.einsum("ij,ij->i", kept, kept)).clip(1e-30)[:, None]
    return np.asarray(kept)
