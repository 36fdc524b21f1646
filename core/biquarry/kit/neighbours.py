"""Each gene's nearest neighbours by Pearson correlation."""

import numpy as np

from biquarry.kit.jit import single_threaded
from biquarry.kit.profiles import standardised
from biquarry.model.arrays import Floats, Ints
from biquarry.model.run import Run

# A tile of the correlation matrix has enough rows for BLAS to be fast, but takes at most about
# 100 MB, at 12 bytes an entry.
_TILE_ROWS, _TILE_ENTRIES = 256, 2**23


def unit_profiles(values: Floats) -> Floats:
    """Centre each row and scale it to length 1, so that dot products are Pearson correlations.

    Parameters
    ----------
    values : array of float
        Genes x conditions, with NaN for a missing value. It counts as its row's mean.

    Returns
    -------
    array of float32
        The profiles. A constant row is all zeros, so its correlations are 0.

    Examples
    --------
    >>> from biquarry import kit
    >>> profiles = kit.unit_profiles(np.array([[1.0, 2, 3], [6, 4, 2]]))
    >>> round(float(profiles[0] @ profiles[1]), 3)
    -1.0
    """
    n_observed = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True).clip(1)
    return np.asarray(standardised(values) / np.sqrt(n_observed), np.float32)


def nearest_neighbours(
    profiles: Floats, count: int, run: Run, queries: Floats | None = None
) -> tuple[Ints, Floats]:
    """Find the genes that are most positively correlated with each gene.

    The search is exact. It computes the correlation matrix in tiles on all threads and never
    holds the whole of it. The result does not depend on the number of threads.

    Parameters
    ----------
    profiles : array of float
        Genes x conditions, as `unit_profiles` gives them.
    count : int
        The neighbours to find for each gene, at least 1. All genes are listed if there are fewer.
    run : Run
        It gives the threads and shows the progress.
    queries : array of float, optional
        The unit profiles whose neighbours are wanted. By default they are `profiles`, and then a
        gene that varies is its own nearest neighbour, tied only with its copies.

    Returns
    -------
    neighbours : array of int
        Queries x count: rows of `profiles`, by falling correlation.
    correlations : array of float
        The correlation with each of those.

    Examples
    --------
    >>> from biquarry import kit
    >>> values = np.array([[1.0, 2, 3, 4], [4, 3, 2, 1], [1, 2, 4, 4], [4, 4, 2, 1]])
    >>> neighbours, _ = kit.nearest_neighbours(kit.unit_profiles(values), 2, bq.Run())
    >>> neighbours.tolist()
    [[0, 2], [1, 3], [2, 0], [3, 1]]
    """
    asked = profiles if queries is None else queries
    count = min(count, len(profiles))
    neighbours = np.empty((len(asked), count), np.int64)
    correlations = np.empty((len(asked), count), profiles.dtype)

    def fill(tile: slice) -> None:
        products = asked[tile] @ profiles.T
        nearest = np.argpartition(products, -count)[:, -count:]
        own = np.take_along_axis(products, nearest, 1)
        order = np.argsort(-own, kind="stable")
        neighbours[tile] = np.take_along_axis(nearest, order, 1)
        correlations[tile] = np.take_along_axis(own, order, 1)

    tile_rows = min(_TILE_ROWS, _TILE_ENTRIES // len(profiles))
    with single_threaded():
        run.each(fill, len(asked), tile_rows, "Correlating genes")
    return neighbours, correlations
