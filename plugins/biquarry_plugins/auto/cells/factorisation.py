"""Sparse non-negative factors, started from the rotated principal axes.

The updates are hierarchical alternating least squares (Cichocki and Phan 2009).
"""

import numpy as np

from biquarry.kit import Floats

_MOST_FACTORS = 40
_SPARE = 1.3  # times the axes that stand out, since a rare cell type may have none of its own
_LARGEST_Z = 10
_ROTATIONS, _ROUNDS, _SWEEPS, _LAST_SWEEPS = 100, 10, 3, 60
_ROWS_AT_ONCE = 4096  # which stay in the processor's cache through the sweeps
_PENALTY = 1.0  # standard errors, by which each weight is shrunk


def factorise(values: Floats) -> Floats:
    """Genes x factors, for cells x genes of variance 1. The last factor is the baseline."""
    means = values.mean(axis=0)
    weights = np.column_stack([_rotated_axes((values - means).clip(max=_LARGEST_Z)).clip(0), means])
    weights = np.asfortranarray(weights / np.linalg.norm(weights, axis=0).clip(1e-9))
    activities = np.zeros((len(values), weights.shape[1]), values.dtype, order="F")
    for _ in range(_ROUNDS):
        _improve(activities, weights.T @ weights, values @ weights, _SWEEPS)
        gram, products = activities.T @ activities, values.T @ activities
        products[:, :-1] -= _PENALTY * np.sqrt(gram.diagonal()[:-1])
        _improve(weights, gram, products, _SWEEPS)
        weights /= np.linalg.norm(weights, axis=0).clip(1e-9)
    return weights


def non_negative_fit(gram: Floats, products: Floats) -> Floats:
    """Each row's non-negative least squares, from its products with the columns of a basis."""
    fitted = np.zeros(products.shape)
    for first in range(0, len(products), _ROWS_AT_ONCE):
        own = np.asfortranarray(products[first : first + _ROWS_AT_ONCE])
        _improve(part := np.zeros_like(own), gram, own, _LAST_SWEEPS)
        fitted[first : first + _ROWS_AT_ONCE] = part
    return fitted


def _improve(factors: Floats, gram: Floats, products: Floats, n_sweeps: int) -> None:
    for _ in range(n_sweeps):
        for k in range(len(gram)):
            step = (products[:, k] - factors @ gram[k]) / max(gram[k, k], 1e-9)
            factors[:, k] = (factors[:, k] + step).clip(0)


def _rotated_axes(centred: Floats) -> Floats:
    """The leading axes, turned so that each has a few large positive weights."""
    from scipy.linalg import eigh

    n_cells, n_genes = centred.shape
    room = min(_MOST_FACTORS, n_genes - 1)
    covariances = centred.T @ centred / n_cells
    variances, axes = eigh(covariances, subset_by_index=(n_genes - room, n_genes - 1))
    n_large = np.count_nonzero(variances > (1 + (n_genes / n_cells) ** 0.5) ** 2)
    axes = axes[:, ::-1][:, : int(_SPARE * n_large) + 1]
    rotation = np.diag(np.sign(np.sum(axes**3, axis=0)))
    for _ in range(_ROTATIONS):
        left, _, right = np.linalg.svd(axes.T @ (axes @ rotation) ** 2)
        rotation = left @ right
    return np.asarray(axes @ rotation)
