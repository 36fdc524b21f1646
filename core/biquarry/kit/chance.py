"""The one test against chance: the same search on data that keep everything but the patterns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biquarry.kit.null import chance_ceiling, shuffled
from biquarry.kit.profiles import row_quantiles, standardised
from biquarry.model.arrays import Floats, Ints
from biquarry.model.dataset import Dataset
from biquarry.model.run import Run

MANY_GENES = 50
"""From so many genes on, a sample's level and noise can be told from a pattern."""
TYPICAL_COUNT = "log-counts:typical"
"""The column of the gene table in which prepared counts keep each gene's abundance."""
_TAIL = 25  # the best scores, to which the tail of their distribution is fitted
_MEDIAN = np.array([0.5])
_FEW = 10  # scores
_MANY_READS, _LIKE_GENES = 50, 5
_ENTRIES_AT_ONCE = 2**21


class Threshold(NamedTuple):
    """A score that a search of data without patterns rarely passes.

    Attributes
    ----------
    score : float
        Keep the patterns that score more than this.
    error_rate : float
        The probability that one search of such data gives any pattern that does.

    Examples
    --------
    >>> from biquarry import kit
    >>> str(kit.Threshold(12.5, 0.02))
    '12.5, which about 2% of searches pass in permuted data'
    """

    score: float
    error_rate: float

    def __str__(self) -> str:
        return (
            f"{self.score:.3g}, which about {100 * self.error_rate:.2g}% of searches pass in "
            "permuted data"
        )


def typical_counts(data: Dataset) -> Floats:
    """Give each gene's reads in a typical library, for `null_values` and `chance_threshold`.

    Parameters
    ----------
    data : Dataset
        Prepared data.

    Returns
    -------
    array of float
        The column that `log-counts` adds to the gene table, or else NaN.

    Examples
    --------
    >>> from biquarry import kit
    >>> kit.typical_counts(bq.Dataset([[0.5, -1.0]], ["TP53"], ["before", "after"]))
    array([nan])
    """
    return data.gene_info.reindex(columns=[TYPICAL_COUNT]).to_numpy(float)[:, 0]


def null_values(
    values: Floats,
    rng: np.random.Generator,
    strata: Ints | None = None,
    counts: Floats | None = None,
) -> Floats:
    """Permute each gene's values so that genes become independent, and samples stay as they are.

    A plain shuffle would spread a noisy, shallow or bright sample's values over all samples, and
    such a sample would then pass for a pattern. So each sample's standardised values are first
    dealt out among the genes, and each gene's own values are then put into the order of the ones
    that it got (Iman and Conover 1982). This keeps each gene's distribution and the gaps exactly,
    and each sample's level and noise closely. With under 50 genes it is a plain shuffle.

    A gene with few reads has only a few possible values in each library, and shares them with the
    genes of like abundance. So such genes instead swap their values within each sample, in groups
    of five.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value.
    rng : numpy.random.Generator
        The source of the permutations.
    strata : array of int, optional
        Each condition's stratum, as in `Dataset.strata`. Values stay within theirs.
    counts : array of float, optional
        Each gene's typical count, from `typical_counts`.

    Returns
    -------
    array of float
        The permuted copy.

    Examples
    --------
    >>> from biquarry import kit
    >>> rng = np.random.default_rng(0)
    >>> values = rng.normal(size=(2000, 30)) * np.repeat([4, 1], [1, 29])
    >>> kit.null_values(values, rng).std(axis=0)[:3].round()
    array([3., 1., 1.])
    """
    if len(values) < MANY_GENES:
        return shuffled(values, rng, strata)
    permuted = np.empty_like(values)
    if counts is not None and (n_rare := np.count_nonzero(counts < _MANY_READS)) >= _LIKE_GENES:
        rare, others = np.split(np.argsort(counts, kind="stable"), [n_rare])
        for like in np.array_split(rare, n_rare // _LIKE_GENES):
            permuted[like] = _swapped(values[like], rng)
        permuted[others] = null_values(values[others], rng, strata)
        return permuted
    if strata is not None and strata.any():
        for stratum in np.unique(strata):
            permuted[:, strata == stratum] = null_values(values[:, strata == stratum], rng)
        return permuted
    dealt = np.ascontiguousarray(standardised(values).T, np.float32)
    for sample, is_seen in zip(dealt, ~np.isnan(values.T), strict=True):
        noise = 1e-4 * rng.random(np.count_nonzero(is_seen), np.float32)  # it breaks ties
        sample[is_seen], sample[~is_seen] = rng.permutation(sample[is_seen]) + noise, np.nan
    step = _ENTRIES_AT_ONCE // max(values.shape[1], 1) + 1
    for rows in (slice(first, first + step) for first in range(0, len(values), step)):
        # NaN sorts last on both sides, so the gaps stay where they are.
        order = np.argsort(np.ascontiguousarray(dealt[:, rows].T))
        np.put_along_axis(permuted[rows], order, np.sort(values[rows]), axis=1)
    return permuted


def _swapped(values: Floats, rng: np.random.Generator) -> Floats:
    """Deal out each sample's values. Each gene keeps its offset, which its zeros all share."""
    differences = values - row_quantiles(values.T, _MEDIAN).T
    offsets = np.nan_to_num(row_quantiles(differences, _MEDIAN))
    return np.asarray(shuffled((values - offsets).T, rng).T + offsets)


def chance_threshold(
    search: Callable[[Floats], Floats],
    values: Floats,
    run: Run,
    *,
    strata: Ints | None = None,
    counts: Floats | None = None,
    n_searches: int = 1,
    most_searches: int = 0,
    share: float = 1,
    tail: int = _TAIL,
    error_rate: float = 0.005,
) -> Threshold:
    """Run a search on permuted data, and find the score that it rarely reaches there.

    Parameters
    ----------
    search : callable
        The very search that is run on the data. From a matrix, it gives the score of every
        distinct candidate, however poor, since the tail of those scores is extrapolated.
    values : array of float
        Genes x conditions. They are permuted by `null_values`.
    run : Run
        It gives the random numbers and shows the progress.
    strata, counts : array, optional
        As for `null_values`.
    n_searches : int
        The permutations. One is enough for a search with hundreds of candidates.
    most_searches : int
        For a search that may give few candidates or none: go on until there are ten, or until so
        many permutations are done.
    share : float
        The part of the whole search that `search` does, such as a sample of its seeds.
    tail : int
        The tail is fitted to the best 4% of the scores, but to at least 25 and at most so many.
        More give a steadier and stricter threshold.
    error_rate : float
        The probability with which data without patterns may give any.

    Returns
    -------
    Threshold
        Its score is minus infinity if the searches gave no candidate at all.

    Examples
    --------
    >>> from biquarry import kit
    >>> def correlations(values):
    ...     return np.corrcoef(values)[np.triu_indices(len(values), 1)]
    >>> values = np.random.default_rng(0).normal(size=(50, 40))
    >>> values[1] = values[0] + 0.3 * values[1]
    >>> threshold = kit.chance_threshold(correlations, values, bq.Run(), n_searches=5)
    >>> int(np.sum(correlations(values) > threshold.score))
    1
    """
    scores, n_done = np.zeros(0), 0
    with run.progress("Searching permuted data", n_searches) as advance:
        while n_done < (n_searches if len(scores) >= _FEW else max(n_searches, most_searches)):
            found = np.unique(search(null_values(values, run.rng, strata, counts)))
            scores, n_done = np.sort(np.append(scores, found)), n_done + 1
            advance()
    best = scores[-min(max(len(scores) // 25, _TAIL), tail) :]
    score = chance_ceiling(best, n_done * share, error_rate) if len(best) else -np.inf
    return Threshold(score, error_rate)
