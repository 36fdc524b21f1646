"""Each axis is a support vector machine on the samples with the earlier axes projected out.

For a kernel K and an SVM's dual coefficients a, |w|^2 = a'Ka, and the samples' coordinates are
z = Ka / |w|. The next SVM gets K - zz'. Since that is linear in K, any sample's coordinates are its
row of the first kernel times one matrix.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biquarry.kit import Floats, Mask

_VANISHED = 1e-8


class Axes(NamedTuple):
    """Each array has a column for each axis, and those with rows have one for each sample."""

    coefficients: Floats
    duals: Floats
    lengths: Floats
    intercepts: Floats

    def decisions(self, coordinates: Floats) -> Floats:
        return np.asarray(coordinates * self.lengths + self.intercepts)


def fit_axes(kernel: Floats, targets: Sequence[Mask], cost: float) -> Axes:
    """An axis for each target, which marks its cases, until none is left to find."""
    from sklearn.svm import SVC

    kernel, n_found = kernel.copy(), 0
    coefficients, duals, coordinates = np.zeros((3, len(kernel), len(targets)))
    lengths, intercepts = np.zeros((2, len(targets)))
    for axis, is_case in enumerate(targets):
        model = SVC(kernel="precomputed", C=cost, tol=1e-6, class_weight="balanced")
        model.fit(kernel, is_case)
        dual = duals[:, axis]
        dual[model.support_] = model.dual_coef_[0]
        if (squared := dual @ kernel @ dual) < _VANISHED:
            break
        lengths[axis], intercepts[axis] = np.sqrt(squared), model.intercept_[0]
        coefficients[:, axis] = (dual - coefficients @ (dual @ coordinates)) / lengths[axis]
        coordinates[:, axis] = own = kernel @ dual / lengths[axis]
        kernel -= np.outer(own, own)
        n_found += 1
    return Axes(*(array[..., :n_found] for array in (coefficients, duals, lengths, intercepts)))
