"""Log counts per million, and their precisions from the trend of the noise (Law et al. 2014)."""

import numpy as np

from biquarry.kit import Floats, fit_linear, single_threaded

_SPAN, _REFITS, _ANCHOR_STEP = 0.5, 3, 0.01  # as voom calls R's lowess


def voom(counts: Floats, sizes: Floats, design: Floats) -> tuple[Floats, Floats]:
    """Genes x samples: log2 counts per million of the libraries' `sizes`, and their weights."""
    offsets = np.log2((sizes + 1) / 1e6)
    logs = np.log2(counts + 0.5)
    logs -= offsets
    fit = fit_linear(logs, design)
    levels, noises = lowess(logs.mean(axis=1) + offsets.mean(), fit.variances**0.25)
    with single_threaded():
        expected = np.interp(fit.coefficients @ design.T + offsets, levels, noises.clip(1e-3))
    expected *= expected
    return logs, np.asarray(1 / expected**2)


def lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Robust local lines (Cleveland 1979). Returns the corners of the smooth curve."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    anchors, n_near = _anchors(x), min(max(int(_SPAN * len(x) + 1e-7), 2), len(x))
    # Each anchor's nearest points are a run of the sorted ones.
    starts = np.searchsorted((x[:-n_near] + x[n_near:]) / 2, anchors)
    radii = np.maximum(anchors - x[starts], x[starts + n_near - 1] - anchors)
    closeness = _damped(np.abs(x - anchors[:, None]), radii[:, None], 3)
    centred, places = x - x.mean(), anchors - x.mean()
    trust: Floats = np.ones(len(x))
    terms = np.array([np.ones(len(x)), centred, centred**2, y, centred * y])
    fitted = np.interp(anchors, x, y)
    for _ in range(1 + _REFITS):
        with single_threaded():
            totals, *sums = (terms * trust) @ closeness.T
        mean_x, mean_xx, mean_y, mean_xy = sums / np.where(totals > 0, totals, 1)
        spreads = mean_xx - mean_x**2
        slopes = mean_xy - mean_x * mean_y
        slopes /= np.where(spreads > max((1e-3 * np.ptp(x)) ** 2, 1e-20), spreads, np.inf)
        fitted = np.where(totals > 0, mean_y + slopes * (places - mean_x), fitted)
        residuals = np.abs(y - np.interp(x, anchors, fitted))
        if (limit := 6 * np.median(residuals)) <= 1e-7 * residuals.mean():
            break
        trust = _damped(residuals, limit, 2)
    return anchors, fitted


def _anchors(x: Floats) -> Floats:
    """From the lowest x on, each is the last within 1% of the range, or else the next."""
    distinct, places = np.unique(x), [0]
    while places[-1] < len(distinct) - 1:
        reach = distinct[places[-1]] + _ANCHOR_STEP * (x[-1] - x[0])
        places.append(max(int(distinct.searchsorted(reach, "right")) - 1, places[-1] + 1))
    return distinct[places]


def _damped(distances: Floats, radius: Floats | np.floating, power: int) -> Floats:
    """The bisquare or tricube weights (1 - u^power)^power, where u is distance over radius."""
    u = np.minimum(distances / np.maximum(radius, 1e-300), 1)
    left = 1 - (u * u if power == 2 else u * u * u)
    return np.asarray(left * left if power == 2 else left * left * left)
