"""The control of the false discovery rate (Benjamini and Hochberg 1995)."""

import numpy as np

from biquarry.model.arrays import Floats


def adjusted_p(p: Floats) -> Floats:
    """Adjust p-values by the method of Benjamini and Hochberg.

    Parameters
    ----------
    p : array of float
        One family of tests, in any shape. NaN stands for no test, and stays.

    Returns
    -------
    array of float
        The adjusted p-values, in the same shape.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.adjusted_p(np.array([0.04, np.nan, 0.01]))
    array([0.04,  nan, 0.02])
    """
    order = np.argsort(p, axis=None)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(p.size, np.nan)
    adjusted[order] = adjusted_ranked_p(p.ravel()[order], len(order))
    return adjusted.reshape(p.shape)


def adjusted_ranked_p(ranked: Floats, n_tests: int) -> Floats:
    """Adjust the lowest p-values of one or more families of tests.

    Parameters
    ----------
    ranked : array of float
        A family's p-values rise along the last axis.
    n_tests : int
        The size of each family. The tests that are left out have p = 1.

    Returns
    -------
    array of float
        The adjusted p-values, in the same places.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.adjusted_ranked_p(np.array([0.001, 0.01]), 10)
    array([0.01, 0.05])
    """
    scaled = np.minimum(ranked * (n_tests / np.arange(1, ranked.shape[-1] + 1)), 1)
    return np.asarray(np.minimum.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1])
