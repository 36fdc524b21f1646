"""Which genes have enough reads, and the trimmed mean of M-values (Robinson and Oshlack 2010)."""

import numpy as np

from biquarry.kit import Floats, Mask

# The defaults of edgeR's filterByExpr and calcNormFactors.
_LEAST_COUNT, _LEAST_TOTAL = 10, 15
_LARGE_CLASS, _SHARE_OF_LARGE = 10, 0.7
_RATIO_TRIM, _LEVEL_TRIM = 0.3, 0.05


def is_expressed(counts: Floats, smallest_class: float) -> Mask:
    """The genes with about ten reads in as many samples as the smallest class has."""
    totals = counts.sum(axis=0)
    n_samples = min(
        smallest_class, _LARGE_CLASS + _SHARE_OF_LARGE * (smallest_class - _LARGE_CLASS)
    )
    is_read = counts >= _LEAST_COUNT * totals / np.median(totals)
    return np.asarray(
        (np.count_nonzero(is_read, axis=1) >= n_samples - 1e-9)
        & (counts.sum(axis=1) >= _LEAST_TOTAL)
    )


def tmm_factors(counts: Floats) -> Floats:
    """Each library's factor, by which its total gives its effective size. Their product is 1."""
    libraries = np.ascontiguousarray(counts.T)
    quartiles = np.quantile(libraries, 0.75, axis=1) / libraries.sum(axis=1)
    if np.median(quartiles) > 0:
        reference = libraries[np.abs(quartiles - quartiles.mean()).argmin()]
    else:
        reference = libraries[np.sqrt(libraries).sum(axis=1).argmax()]
    logs = np.array([_log_factor(library, reference) for library in libraries])
    return np.asarray(2 ** (logs - logs.mean()))


def _log_factor(library: Floats, reference: Floats) -> float:
    total, reference_total = library.sum(), reference.sum()
    in_both = (library > 0) & (reference > 0)
    library, reference = library[in_both], reference[in_both]
    shares, reference_shares = library / total, reference / reference_total
    ratios = np.log2(shares / reference_shares)
    if np.abs(ratios).max(initial=0) < 1e-6:
        return 0
    levels = np.log2(shares) + np.log2(reference_shares)
    kept = np.flatnonzero(_is_central(ratios, _RATIO_TRIM) & _is_central(levels, _LEVEL_TRIM))
    variances = 1 / library[kept] - 1 / total + 1 / reference[kept] - 1 / reference_total
    return float(np.average(ratios[kept], weights=1 / variances)) if variances.any() else 0


def _is_central(values: Floats, trim: float) -> Mask:
    """Whether each value's average rank lies outside both trimmed ends."""
    n_trimmed, ranked = int(len(values) * trim), np.sort(values)
    low, high = ranked[n_trimmed], ranked[-1 - n_trimmed]
    # Only the values that tie with those at the two cuts can fall either way.
    ranks = (ranked.searchsorted([low, high]) + ranked.searchsorted([low, high], "right") + 1) / 2
    above = values >= low if ranks[0] >= n_trimmed + 1 else values > low
    below = values <= high if ranks[1] <= len(values) - n_trimmed else values < high
    return np.asarray(above & below)
