"""Statistics and scalings of the rows of a matrix that may have missing values."""

import warnings

import numpy as np

from biquarry.model.arrays import Floats, Mask


def standardised(values: Floats) -> Floats:
    """Give each row mean 0 and variance 1 over its observed values.

    A missing value becomes 0, the row's mean. To count it towards the variance too, standardise
    `filled(values)`.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.

    Returns
    -------
    array of float
        A new array of z-scores without NaN. A constant or empty row is all zeros.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.standardised(np.array([[1, np.nan, 5], [2, 2, 2]])).tolist()
    [[-1.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
    """
    complete, gaps = filled(values), np.isnan(values)
    centred = complete - complete.mean(axis=1, keepdims=True)
    centred[gaps] = 0
    n_observed = (values.shape[1] - gaps.sum(axis=1)).clip(1).astype(centred.dtype)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / n_observed)
    spread[~varies(values)] = np.inf
    centred /= np.where(spread > 0, spread, np.inf)[:, None]  # tiny values' squares are 0
    return np.asarray(centred)


def filled(values: Floats) -> Floats:
    """Impute each missing value by the mean of its row, or by 0 in an empty row.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.

    Returns
    -------
    array of float
        The values without NaN. If none is missing, it is `values` itself and not a copy.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.filled(np.array([[1, np.nan, 5]])).tolist()
    [[1.0, 3.0, 5.0]]
    """
    if not (gaps := np.isnan(values)).any():
        return values
    means = np.sum(values, axis=1, where=~gaps) / np.count_nonzero(~gaps, axis=1).clip(1)
    return np.where(gaps, means[:, None].astype(values.dtype), values)


def row_quantiles(values: Floats, shares: Floats) -> Floats:
    """Compute quantiles of each row's observed values.

    It equals `np.nanquantile`, which is slower because it loops over the rows in Python.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.
    shares : array of float
        The probabilities, from 0 to 1.

    Returns
    -------
    array of float
        Rows x shares, with NaN for an empty row.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.row_quantiles(np.array([[1, np.nan, 5]]), np.array([0.25, 0.5])).tolist()
    [[2.0, 3.0]]
    """
    ranked = np.sort(values, axis=1)
    places = np.outer((np.count_nonzero(~np.isnan(values), axis=1) - 1).clip(0), shares)
    below, above = (
        np.take_along_axis(ranked, f(places).astype(int), 1) for f in (np.floor, np.ceil)
    )
    return np.asarray(below + (above - below) * (places % 1), values.dtype)


def varies(values: Floats) -> Mask:
    """Tell which rows have at least two different observed values.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.

    Returns
    -------
    array of bool
        One flag for each row.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.varies(np.array([[1, 2], [1, 1], [1, np.nan]])).tolist()
    [True, False, False]
    """
    return np.asarray(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))


def typical_spread(values: Floats) -> tuple[Floats, float]:
    """Compute each gene's standard deviation, and that of a typical gene.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.

    Returns
    -------
    spreads : array of float
        The standard deviations, with 0 for a constant or empty gene.
    typical : float
        Their median over the genes that vary, or 1 if none does.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.typical_spread(np.array([[0.0, 2], [0, 6], [1, 1]]))
    (array([1., 3., 0.]), 2.0)
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
        spreads = np.where(varying := varies(values), np.nanstd(values, axis=1), 0)
    return spreads, float(np.median(spreads[varying])) if varying.any() else 1.0


def unit_scaled(values: Floats) -> tuple[Floats, float]:
    """Divide the whole matrix by the standard deviation of a typical gene.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.

    Returns
    -------
    scaled : array of float32
        The values in that unit.
    unit : float
        The typical standard deviation of `typical_spread`.

    Examples
    --------
    >>> from biquarry import kit
    >>> scaled, unit = kit.unit_scaled(np.array([[0.0, 2], [0, 6]]))
    >>> scaled.tolist(), unit
    ([[0.0, 1.0], [0.0, 3.0]], 2.0)
    """
    unit = typical_spread(values)[1]
    return np.multiply(values, 1 / unit, out=np.empty(values.shape, np.float32)), unit


def sample_noises(values: Floats) -> Floats:
    """Estimate how far genes stray from their means in each sample, relative to all samples.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.

    Returns
    -------
    array of float
        Each sample's mean absolute standardised value over that of all samples, and at least 0.1.

    Examples
    --------
    >>> from biquarry import kit
    >>> values = np.random.default_rng(0).normal(size=(2000, 30)) * np.repeat([3, 1], [1, 29])
    >>> kit.sample_noises(values)[:3].round()
    array([3., 1., 1.])
    """
    noises = np.abs(standardised(values)).sum(axis=0) / np.sum(~np.isnan(values), axis=0).clip(1)
    return np.asarray((noises / (noises.mean() or 1)).clip(0.1))
