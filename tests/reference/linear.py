"""The moderated test's parts, one gene or point at a time."""

import numpy as np
from scipy.stats import rankdata


def weighted_fit(y, design, weights):
    seen = ~np.isnan(y)
    x, w = design[seen], np.diag(weights[seen])
    inverse = np.linalg.inv(x.T @ w @ x)
    coefficients = inverse @ x.T @ w @ y[seen]
    residuals = y[seen] - x @ coefficients
    return coefficients, residuals @ w @ residuals / (len(x) - x.shape[1]), inverse


def tmm_log_factor(library, reference):
    both = (library > 0) & (reference > 0)
    p, q = library[both] / library.sum(), reference[both] / reference.sum()
    ratios, n = np.log2(p / q), both.sum()
    kept = np.ones(n, bool)
    for values, trim in ((ratios, 0.3), (np.log2(p) + np.log2(q), 0.05)):
        kept &= (rankdata(values) >= int(n * trim) + 1) & (rankdata(values) <= n - int(n * trim))
    variances = 1 / library[both] - 1 / library.sum() + 1 / reference[both] - 1 / reference.sum()
    return np.average(ratios[kept], weights=1 / variances[kept]) if kept.any() else 0


def lloyd(points, weights, centres, rounds):
    for _ in range(rounds):
        labels = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.array(
            [
                np.average(points[labels == k], 0, weights[labels == k]) if k in labels else centre
                for k, centre in enumerate(centres)
            ]
        )
    return centres


def neural_gas(points, visits, centres):
    for step, row in enumerate(visits):
        rate, reach = 0.5 * 0.01 ** (step / len(visits)), 10 * 0.001 ** (step / len(visits))
        ranks = np.linalg.norm(centres - points[row], axis=1).argsort().argsort()
        centres = centres + rate * np.exp(-ranks / reach)[:, None] * (points[row] - centres)
    return centres
