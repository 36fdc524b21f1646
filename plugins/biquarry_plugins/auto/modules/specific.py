"""Specific modules, each fitted against the background of all the others.

From a few genes that are each other's nearest neighbours once the leading factors are whitened
away, two steps alternate: the activity is the weighted mean of the members, and the members are
the genes that it explains. Nothing makes the activities orthogonal, so there may be more modules
than samples.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from biquarry import Run
from biquarry.kit import highest, nearest_neighbours
from biquarry_plugins.auto.modules.members import (
    MIN_GENES,
    Module,
    best_mean,
    critical_z,
    log_gains,
    members,
)
from biquarry_plugins.auto.modules.profiles import WhitenedGenes

# These were settled on E. coli regulons, where half or twice each does about as well.
_START_GENES = 5
_ROUNDS = 3
_FDR = 0.005  # strict, since hundreds of modules each make their own errors
_SHARE = 0.25  # of the best genes' log likelihood ratio, that a member needs
_OPPOSITE_SHARE = 0.4  # the same for a gene that falls, which whitening alone can bring about
_AT_ONCE = 64


def starts(genes: WhitenedGenes, n_seeds: int, run: Run) -> list[Module]:
    """Sets of neighbours around the most variable genes, tightest first, that hardly overlap."""
    seeds = genes.vectors[highest(genes.sizes, n_seeds)]
    nearest, products = nearest_neighbours(genes.vectors, _START_GENES, run, seeds)
    is_used, found = np.zeros(len(genes.vectors), bool), []
    for rows in nearest[np.argsort(-products.sum(axis=1), kind="stable")]:
        if 2 * np.count_nonzero(is_used[rows]) < len(rows):
            is_used[rows] = True
            found.append(Module(np.sort(rows), *np.ones((2, len(rows)), np.float32)))
    return found[: n_seeds // 4 + 1]


def refined(genes: WhitenedGenes, modules: Sequence[Module], run: Run) -> list[Module]:
    """What each module becomes after a few rounds."""
    parts = [modules[first : first + _AT_ONCE] for first in range(0, len(modules), _AT_ONCE)]
    fitted = run.map(partial(_refined, genes), parts, "Fitting modules")
    return [module for part in fitted for module in part]


def _refined(genes: WhitenedGenes, modules: Sequence[Module]) -> Sequence[Module]:
    for _ in range(_ROUNDS):
        modules = [*_next_members(genes, modules)]
    return modules


def _next_members(genes: WhitenedGenes, modules: Sequence[Module]) -> Iterator[Module]:
    sums = np.array([m.correlations @ genes.vectors[m.rows] for m in modules], np.float32)
    lengths = np.linalg.norm(sums, axis=1).clip(1e-6)
    directions = sums / lengths[:, None]
    # Student's t is turned into a normal deviate as z^2 = (df - 1/2) gain (Wallace 1959).
    degrees = genes.degrees_of_freedom(directions) - 0.5
    n_genes = len(genes.vectors)
    lowest = np.sqrt(-np.expm1(-(critical_z(n_genes, _FDR)[-1] ** 2) / degrees)).astype(np.float32)
    for number, (module, own) in enumerate(zip(modules, directions @ genes.vectors.T, strict=True)):
        # A member is judged by the activity of the others, or any gene would support itself.
        weights, squares = module.correlations / lengths[number], genes.squares[module.rows]
        others = np.sqrt((1 - 2 * weights * own[module.rows] + weights**2 * squares).clip(1e-6))
        own[module.rows] = (own[module.rows] - weights * squares) / others
        rows = np.flatnonzero(np.abs(own) > lowest[number])
        rows = rows if len(rows) >= MIN_GENES else highest(np.abs(own), MIN_GENES)
        gains = log_gains(own[rows] ** 2)
        least = -np.expm1(-best_mean(gains) * np.where(own[rows] < 0, _OPPOSITE_SHARE, _SHARE))
        yield members(rows, own[rows], np.sqrt(degrees[number] * gains), n_genes, _FDR, least)
