"""The models of planted biclusters. Every submatrix of a model's block fits the model too."""

import math
from collections.abc import Callable

import numpy as np

from biquarry.kit import Floats

Rng = np.random.Generator
HALF_VARIANCE = math.sqrt(0.5)


def constant(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    return np.full((n_genes, n_conditions), 3.0)


def shift(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """One profile, with an offset for each gene. The variance is 1, half from each."""
    return (rng.normal(size=(n_genes, 1)) + rng.normal(size=n_conditions)) * HALF_VARIANCE


def scale(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """One profile, with a positive factor for each gene. The factors' mean square is 1."""
    factors = rng.uniform(0.5, 1.5, n_genes) / (13 / 12) ** 0.5
    return np.outer(factors, rng.normal(size=n_conditions))


def shift_scale(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """One profile, with a factor and an offset for each gene."""
    return (scale(rng, n_genes, n_conditions) + rng.normal(size=(n_genes, 1))) * HALF_VARIANCE


def order(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """Each gene's own normal values, put into one order."""
    return np.sort(rng.normal(size=(n_genes, n_conditions)))[:, rng.permutation(n_conditions)]


def plaid(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """A layer of 3, with an effect for each gene and each condition."""
    return 3 + shift(rng, n_genes, n_conditions) * HALF_VARIANCE


def within_range(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """A sign and a level for each condition, and a factor up to 1.4 for each gene: 1.5 to 3."""
    levels = rng.choice([-1.0, 1.0], n_conditions) * rng.uniform(1.5, 3 / 1.4, n_conditions)
    return np.outer(rng.uniform(1, 1.4, n_genes), levels)


def course(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """One walk among three levels, so that each step is plainly up, down or level."""
    walk = rng.choice([-1.25, 0.0, 1.25], n_conditions)
    return walk + rng.normal(0, 0.25, (n_genes, 1))


def narrow(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """A level for each gene, high or low: 1.5 to 2.5 from the background's mean."""
    levels = rng.choice([-1.0, 1.0], n_genes) * rng.uniform(1.5, 2.5, n_genes)
    return np.outer(levels, np.ones(n_conditions))


def fourfold(rng: Rng, n_genes: int, n_conditions: int) -> Floats:
    """The log2 of the change, for `reads`."""
    return np.full((n_genes, n_conditions), 2.0)


def reads(rng: Rng, log_changes: Floats) -> Floats:
    """Negative-binomial counts with a dispersion of 0.1, in libraries that differ tenfold."""
    n_genes, n_conditions = log_changes.shape
    depths = rng.permutation(np.logspace(-0.5, 0.5, n_conditions))
    means = np.outer(rng.lognormal(4, 1.5, n_genes), depths) * 2**log_changes
    return rng.negative_binomial(10, 10 / (10 + means)).astype(float)


MODELS: dict[str, Callable[[Rng, int, int], Floats]] = {
    "constant": constant,
    "shift": shift,
    "scale": scale,
    "shift-scale": shift_scale,
    "order": order,
    "plaid": plaid,
    "range": within_range,
    "counts": fourfold,
    "time-course": course,
    "case-only": narrow,
}
