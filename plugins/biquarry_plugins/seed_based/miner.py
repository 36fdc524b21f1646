"""Seed-based biclustering (An, Liew and Nelson 2012), which finds additive biclusters.

    x[i, j] = offset[i] + profile[j] + noise

In the published search, a seed is a gene s with a condition t, and gene i agrees with it in
condition j if |(x[i, j] - x[i, t]) - (x[s, j] - x[s, t])| <= epsilon.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, PatternSet, Run
from biquarry.kit import (
    COMMON_SCORES,
    BoundOrAuto,
    CountOrAuto,
    EnumeratingMiner,
    maximal,
    pack,
    squared_residues,
    top,
    typical_spread,
)
from biquarry_plugins.seed_based.exhaustive import Limits, all_biclusters
from biquarry_plugins.seed_based.grow import Growth

_SEED_ENTRIES = 1e11  # seeds x entries of the matrix
_MOST_SEEDS = 10_000


class SeedBased(EnumeratingMiner):
    """Additive biclusters: genes that follow one profile, each at a level of its own."""

    name = "seed-based"
    meanings = COMMON_SCORES
    paper = "An, Liew and Nelson 2012"
    departures = "Their merge step is reconstructed, and search=grow grows whole modules instead."

    search: Literal["grow", "exhaustive"] = Field(
        default="grow",
        description="grow: whole modules, with no tuning. exhaustive: the published search.",
    )
    epsilon: BoundOrAuto = Field(
        default="auto",
        description="How far a gene may stray from the seed or, to grow, a module's most noise. "
        "auto: a typical gene's standard deviation to grow, and else a quarter of it.",
    )
    min_genes: int = Field(default=5, ge=1, description="The fewest genes in a bicluster.")
    min_conditions: int = Field(default=5, ge=1, description="The fewest conditions in one.")
    max_seeds: CountOrAuto = Field(
        default="auto",
        description="Grow from so many of the most variable genes. auto: up to 10,000, by size.",
    )
    max_steps: int = Field(
        default=5 * 10**9,
        ge=1,
        description="Refuse a longer exhaustive search, or one in which a gene takes 1% of this.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        epsilon = self.epsilon
        if epsilon == "auto":
            epsilon = typical_spread(data.values)[1] * (1 if self.search == "grow" else 0.25)
        if self.search == "grow":
            seeds = self.max_seeds
            if seeds == "auto":
                seeds = min(int(_SEED_ENTRIES // data.values.size) + 1, _MOST_SEEDS)
            growth = Growth(
                max(epsilon, 1e-300), self.min_genes, max(self.min_conditions, 3), seeds
            )
            found = _with_residues(growth.modules(data, run), data)
            found = found[found.scores["msr"] <= epsilon**2]
            found = found[maximal(found, "cells", run)] if self.keep == "maximal" else found
            order = np.arange(len(found))
        else:
            limits = Limits(self.min_genes, self.min_conditions, self.max_patterns, self.max_steps)
            found = all_biclusters(data.take(data.genes.argsort()), epsilon, limits, run)
            order = np.argsort(-found.n_genes * found.n_conditions, kind="stable")
        if self.keep == "top":
            found = _with_residues(
                found[top(found, order, "cells", self.limit, self.max_overlap)], data
            )
        return Findings(found, resolved={"epsilon": epsilon}, if_empty=_NOTHING[self.search])


def _with_residues(found: PatternSet, data: Dataset) -> PatternSet:
    """With the score `msr`. Genes are centred, or missing entries would let their levels in."""
    found = found.over(data.genes, data.conditions)
    missing = np.isnan(data.values)
    values = np.nan_to_num(data.values)
    values -= values.sum(axis=1, keepdims=True) / np.maximum(
        (~missing).sum(axis=1, keepdims=True), 1
    )
    residues = squared_residues(found, values, pack(missing))
    return replace(found, scores={**found.scores, "msr": residues})


_NOTHING = {
    "grow": "Nothing stood out: no additive module is stronger than those in permuted data.",
    "exhaustive": "No bicluster is so large. Raise epsilon, or lower min_genes or min_conditions.",
}
