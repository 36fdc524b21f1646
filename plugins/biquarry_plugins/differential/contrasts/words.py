"""Each gene's course as a word of +, - and 0, with one letter for each time after the first.

Time k is tested against the plateau P, which is all samples since the last change:

    t = (mean_k - mean_P) / (s sqrt(1 / n_k + 1 / n_P))

The critical value is that of the studentized maximum modulus of m tests, where m is the number of
letters less the changes so far.
"""

from functools import cache

import numpy as np

from biquarry.kit import Floats, Ints, LinearFit

_NORMAL = 1e6  # degrees of freedom at which t is as good as normal
_POINTS = 1000


def letters_of(fit: LinearFit, sizes: Floats, level: float) -> tuple[Ints, Floats]:
    """Genes x later times: the sign of each change, or 0, and its t.

    `fit` tests each later time against the first, and `sizes` counts each gene's samples by time.
    """
    effects = fit.effects
    letters, statistics = np.zeros(effects.shape, np.int8), np.empty(effects.shape)
    plateaus, threshold = np.zeros(sizes.shape), np.vectorize(cache(critical_value), [float])
    plateaus[:, 0] = sizes[:, 0]
    for step in range(len(effects.T)):
        contrasts = -(plateaus / plateaus.sum(axis=1, keepdims=True))[:, 1:]
        contrasts[:, step] = 1
        variances = fit.variances * np.einsum("gi,gij,gj->g", contrasts, fit.covariances, contrasts)
        statistics[:, step] = t = np.sum(contrasts * effects, axis=1) / np.sqrt(variances)
        n_tests = len(effects.T) - np.count_nonzero(letters, axis=1)
        changes = np.abs(t) > threshold(n_tests, fit.degrees, level)
        letters[changes, step], plateaus[changes] = np.sign(t[changes]), 0
        plateaus[:, step + 1] = sizes[:, step + 1]
    return letters, statistics


def critical_value(n_tests: int, degrees: float, level: float) -> float:
    """The c with E[(2 Phi(c u) - 1)^n_tests] = 1 - level, for u^2 = chi-square / degrees."""
    from scipy.optimize import brentq
    from scipy.special import chdtri, gammaincinv, ndtr, stdtrit

    degrees = min(degrees, _NORMAL)
    lowest, highest = 2 * gammaincinv(degrees / 2, 1e-9 * level), chdtri(degrees, 1e-12)
    logs = np.linspace(np.log(lowest / degrees), np.log(highest / degrees), _POINTS)  # of u^2
    weights = np.exp(degrees / 2 * (logs - np.expm1(logs)))

    def excess(c: float) -> float:
        passed = -np.expm1(n_tests * np.log1p(-2 * ndtr(-c * np.exp(logs / 2)).clip(max=0.4999999)))
        return float(np.average(passed, weights=weights) - level)

    bonferroni = -stdtrit(degrees, level / (2 * n_tests))
    return float(brentq(excess, 0, 2 * bonferroni + 1)) if level < 0.999 else 0.0
