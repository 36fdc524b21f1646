"""The distribution of the genes' true variances, by the moments of their logs (Smyth 2004).

With the digamma function psi, e = ln s^2 - psi(d / 2) + ln(d / 2) has the mean
ln s0^2 - psi(d0 / 2) + ln(d0 / 2) and the variance psi'(d / 2) + psi'(d0 / 2).
"""

import numpy as np

from biquarry.model.arrays import Floats

_FLOOR = 1e-5  # of the median variance, as in limma, since the log of zero is infinite
_FEWEST_FOR_TREND = 30


def variance_prior(
    variances: Floats, degrees: Floats, means: Floats | None = None
) -> tuple[float, Floats]:
    """The prior's degrees of freedom d0, and each gene's s0^2, which may follow its mean."""
    from scipy.special import digamma, zeta

    is_known = ~np.isnan(variances)
    if np.count_nonzero(variances > 0) < 2:
        return 0.0, variances
    known, halves = variances[is_known], degrees[is_known] / 2
    known = known.clip(_FLOOR * (np.median(known) or 1))
    logs = np.log(known) - digamma(halves) + np.log(halves)
    basis: Floats = np.ones((len(variances), 1))
    if means is not None and len(known) >= _FEWEST_FOR_TREND:
        basis = _natural_spline(np.nan_to_num(means), means[is_known])
    solved, _, rank, _ = np.linalg.lstsq(basis[is_known], logs)
    centres = basis @ solved
    spread = np.sum((logs - centres[is_known]) ** 2) / (len(logs) - rank)
    if (excess := spread - zeta(2, halves).mean()) <= 0:
        return np.inf, np.exp(centres) if rank > 1 else np.full(len(variances), known.mean())
    half = _inverse_trigamma(excess)
    return 2 * half, np.exp(centres + digamma(half) - np.log(half))


def _natural_spline(x: Floats, known: Floats) -> Floats:
    """A basis of the cubic splines with four knots that are straight beyond the outer two."""
    knots = np.unique(np.quantile(known, [0, 1 / 3, 2 / 3, 1]))
    x, knots = ((points - knots[0]) / (np.ptp(knots) or 1) for points in (x, knots))
    cubes = (x[:, None] - knots).clip(0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, slopes[:, :-1] - slopes[:, -1:]])


def _inverse_trigamma(target: float) -> float:
    """Newton's method on the reciprocal, which is nearly straight and so converges from above."""
    from scipy.special import zeta

    x = 0.5 + 1 / target
    for _ in range(50):
        trigamma = zeta(2, x)
        x += (step := trigamma * (trigamma / target - 1) / (2 * zeta(3, x)))
        if abs(step) < 1e-10 * x:
            break
    return float(x)
