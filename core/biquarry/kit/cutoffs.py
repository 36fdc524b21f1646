"""Ways to cut a list of scores into the high ones and the rest."""

import math

import numpy as np

from biquarry.model.arrays import Floats, Ints, Mask


def highest(scores: Floats | Ints, count: int) -> Ints:
    """Find the positions of the highest scores.

    Parameters
    ----------
    scores : array
        One score for each candidate.
    count : int
        How many to take, at least 1. All are taken if there are fewer.

    Returns
    -------
    array of int
        The positions in rising order, not in order of score.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.highest(np.array([5, 1, 9, 3]), 2)
    array([0, 2])
    """
    places = np.asarray(scores).argpartition(-min(count, len(scores)))[-count:].copy()
    places.sort()  # Methods cost half as much as NumPy's functions, and searches call this often.
    return places


def worth_naming(gains: Floats, n_chosen: int, at_least: int) -> Ints:
    """Select the candidates that are more likely to be members of a pattern than not.

    If k of n candidates are members, the prior odds against one are (n - k) / k. A candidate is
    selected if its likelihood ratio is above those odds, and above 1.

    Parameters
    ----------
    gains : array of float
        For each candidate, the log likelihood ratio of being a member.
    n_chosen : int
        The present number of members, k.
    at_least : int
        If fewer are selected, this many of the highest gains are taken instead.

    Returns
    -------
    array of int
        The positions in rising order.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.worth_naming(np.array([4.0, 0.5, 2.0, -1.0]), n_chosen=1, at_least=1)
    array([0, 2])
    """
    worthy = np.flatnonzero(gains > math.log(max(len(gains) / n_chosen - 1, 1)))
    return worthy if len(worthy) >= at_least else highest(gains, at_least)


def otsu_split(values: Floats, max_upper: int | None = None) -> tuple[Mask, float]:
    """Split values into a high and a low group by Otsu's method.

    The split maximises the variance between the groups, w (1 - w) (high mean - low mean)^2, where
    w is the share of the values in the high group. This is exact k-means for k = 2.

    Parameters
    ----------
    values : array of float
        One or more values, without NaN. Of equal values, the earlier counts as higher.
    max_upper : int, optional
        The most values that the high group may have, at least 1.

    Returns
    -------
    is_upper : array of bool
        Which values are in the high group. It has at least one.
    share : float
        The share of the variance that lies between the groups, or 0 if all values are equal.

    Examples
    --------
    >>> from biquarry import kit
    >>> is_upper, share = kit.otsu_split(np.array([0.0, 9, 1, 10, 2]))
    >>> is_upper.tolist(), round(share, 2)
    ([False, True, False, True, False], 0.97)
    """
    n = len(values)
    order = np.argsort(-values, kind="stable")
    sizes = np.arange(1, max(n, 2))[:max_upper]
    totals = np.cumsum(values[order] - values.mean(), dtype=float)[: len(sizes)]
    between = totals**2 / (sizes * np.maximum(n - sizes, 1))
    is_upper = np.zeros(n, bool)
    is_upper[order[: between.argmax() + 1]] = True
    return is_upper, float(between.max() / values.var(dtype=float)) if np.ptp(values) else 0.0
