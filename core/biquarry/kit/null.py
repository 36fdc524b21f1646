"""Permutation nulls: shuffled data, and thresholds from the scores that they reach."""

import math

import numpy as np

from biquarry.model.arrays import Floats, Ints

LOG_ROOT_TAU = math.log(math.tau) / 2
"""ln sqrt(2 pi). The log density of a standard normal z is `-z**2 / 2 - LOG_ROOT_TAU`."""


def shuffled(values: Floats, rng: np.random.Generator, strata: Ints | None = None) -> Floats:
    """Permute each gene's values independently, so that no two genes stay related.

    Missing values stay in place. Otherwise, genes that were measured in the same samples would
    look related when compared with the shuffled data.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.
    rng : numpy.random.Generator
        The source of the permutations.
    strata : array of int, optional
        Each condition's stratum, as in `Dataset.strata`. Values stay within theirs.

    Returns
    -------
    array of float
        A shuffled copy.

    Examples
    --------
    >>> from biquarry import kit
    >>> mixed = kit.shuffled(np.array([[1, np.nan, 2, 3]]), np.random.default_rng(0))
    >>> np.isnan(mixed).tolist(), float(np.nansum(mixed))
    ([[False, True, False, False]], 6.0)
    """
    if strata is not None and strata.any():
        mixed = np.empty_like(values)
        for stratum in np.unique(strata):
            mixed[:, strata == stratum] = shuffled(values[:, strata == stratum], rng)
        return mixed
    mixed = rng.permuted(values, axis=1)
    if (gaps := np.isnan(values)).any():
        seen = mixed[~np.isnan(mixed)]
        mixed[gaps], mixed[~gaps] = np.nan, seen
    return mixed


def chance_ceiling(best_scores: Floats, n_searches: float, level: float = 0.02) -> float:
    """Compute a permutation threshold: a score that a search of shuffled data rarely passes.

    The best score of n searches is beaten by one more search once in n + 1 times. To reach a
    lower level, an exponential tail is fitted to the best scores, with allowance for the error of
    its estimated scale. For bounded or normal scores, the threshold errs on the high side.

    Parameters
    ----------
    best_scores : array of float
        The highest few dozen scores of all the searches of shuffled data.
    n_searches : float
        The number of those searches. A search from a part of the seeds counts as that fraction.
    level : float
        The probability with which one more search may pass the threshold.

    Returns
    -------
    float
        The threshold, which is at least the highest of `best_scores`.

    Examples
    --------
    >>> from biquarry import kit
    >>> round(kit.chance_ceiling(np.array([3.0, 3.5, 4.0, 5.0]), n_searches=10), 1)
    8.1
    """
    lowest, n_above = best_scores.min(), max(len(best_scores) - 1, 1)
    stretch = (n_above / (n_searches * level)) ** (1 / n_above) - 1
    return float(max(lowest + (best_scores - lowest).sum() * stretch, best_scores.max()))


def log_choices(total: int, chosen: int) -> float:
    """Compute the natural log of a binomial coefficient.

    Subtracted from a log likelihood ratio, it is the Bonferroni correction for having picked the
    best of all subsets of that size.

    Parameters
    ----------
    total : int
        The number of items.
    chosen : int
        The size of the subset.

    Returns
    -------
    float
        ln C(total, chosen).

    Examples
    --------
    >>> from biquarry import kit
    >>> round(float(np.exp(kit.log_choices(5, 2))))
    10
    """
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
