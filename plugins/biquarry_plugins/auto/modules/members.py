"""A module, and the rule that decides which genes are its members."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from biquarry.kit import Floats, Ints, Mask, highest, log_choices

MIN_GENES = 4
_N_BEST = 3  # the genes whose mean evidence the others are compared with


@dataclass(frozen=True, eq=False)
class Module:
    """Genes, with their signed correlations with the activity and their z-scores."""

    rows: Ints
    correlations: Floats
    z: Floats
    surprise: float = 0.0
    """The log of how unlikely the z-scores are, less that of the ways to choose the genes."""
    is_significant: bool = True
    """If not, it holds just the best few genes, so that chance still has a score."""


def members(
    rows: Ints, correlations: Floats, z: Floats, n_genes: int, fdr: float, least: Floats
) -> Module:
    """Of some candidates, those that are significant and whose squared correlation reaches `least`.

    The genes that rise with the activity and those that fall are tested apart, each side at the
    false discovery rate `fdr` among all `n_genes` (Benjamini and Hochberg 1995).
    """
    order, is_significant = np.argsort(-z, kind="stable"), np.zeros(len(rows), bool)
    for side in (order[correlations[order] > 0], order[correlations[order] < 0]):
        passing = np.flatnonzero(z[side] > critical_z(n_genes, fdr)[: len(side)])
        is_significant[side[: passing.max(initial=-1) + 1]] = True
    is_member: Mask = is_significant & (correlations**2 >= least)
    is_enough = np.count_nonzero(is_member) >= MIN_GENES
    chosen = np.flatnonzero(is_member) if is_enough else highest(z, MIN_GENES)
    surprise = float(np.sum(z[chosen] ** 2)) / 2 - log_choices(n_genes, len(chosen))
    return Module(rows[chosen], correlations[chosen], z[chosen], surprise, bool(is_enough))


def best_mean(evidence: Floats) -> float:
    """The mean of the few highest values."""
    return float(evidence[highest(evidence, _N_BEST)].mean())


def log_gains(squared_correlations: Floats) -> Floats:
    """-log(1 - r^2): twice the log likelihood ratio of a regression, for each degree of freedom."""
    return np.asarray(-np.log1p(-squared_correlations.clip(0, 0.98)))


@cache
def critical_z(n_genes: int, fdr: float) -> Floats:
    """What the first, the second and each later gene must pass."""
    from scipy.special import ndtri

    return np.asarray(-ndtri(fdr * np.arange(1, n_genes + 1) / n_genes))
