"""The number of clusters by multi-objective optimisation (MOCCA; Kraus et al. 2011).

Bootstraps of the genes are clustered in three ways, and four indices say how well any two of their
partitions agree. An objective is a way's median index less that of random centres. The chosen k is
the Pareto-optimal one that wins the most objectives against its closest rival.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from biquarry import Run
from biquarry.kit import Floats, Ints, single_threaded

_WAYS, _INDICES = ["k_means", "neural_gas", "single_linkage"], ["MCA", "Jaccard", "FM", "CQS"]
_STARTS, _PASSES = 10, 20


def objectives(points: Floats, counts: range, n_bootstraps: int, run: Run) -> pd.DataFrame:
    """A row for each number of clusters, and a column for each way and index."""
    from scipy.spatial.distance import pdist, squareform

    distances = squareform(pdist(points))
    draw = partial(_partitions, points, distances, counts)
    with single_threaded():
        drawn = np.array([*run.map(draw, run.rng.spawn(n_bootstraps), "Bootstraps")])

        def of_count(place: int) -> Floats:
            *ways, baseline = (
                _medians(points, labels, counts[place], distances.max())
                for labels in drawn[:, place].swapaxes(0, 1)
            )
            return np.ravel(ways - baseline)

        rows = [*run.map(of_count, range(len(counts)), "Comparing partitions")]
    names = [f"{way}_{index}" for way in _WAYS for index in _INDICES]
    return pd.DataFrame(rows, pd.Index(counts, name="k"), names)


def pareto_choice(table: pd.DataFrame) -> int:
    """The best k of `objectives`. An undefined objective is worst, and a tie takes the least."""
    scores = table.fillna(-np.inf).to_numpy()
    wins = np.sum(scores[:, None] > scores, axis=2)
    is_dominated = np.any((wins == 0) & (wins.T > 0), axis=1)
    least = np.min(wins, axis=1, where=~np.eye(len(wins), dtype=bool), initial=scores.shape[1])
    return int(table.index[int(np.where(is_dominated, -1, least).argmax())])


def k_means_centres(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """The best of ten starts from random points."""
    from biquarry_plugins.differential.signature.kernels import k_means

    starts = [_random_centres(points, k, rng) for _ in range(_STARTS)]
    labels = np.empty(len(points), np.int8)
    return min(starts, key=lambda centres: k_means(points, weights, centres, labels))


def nearest_centres(points: Floats, centres: Floats) -> Ints:
    from biquarry_plugins.differential.signature.kernels import assign

    assign(points, np.ones(len(points), np.float32), centres, labels := np.empty(len(points), "i1"))
    return labels


def _random_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    return points[rng.choice(len(points), min(k, len(points)), replace=False)]


def _partitions(points: Floats, distances: Floats, counts: range, rng: np.random.Generator) -> Ints:
    """One bootstrap's labels of all points, by number of clusters and way. The baseline is last."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    from biquarry_plugins.differential.signature.kernels import neural_gas

    drawn = rng.integers(len(points), size=len(points))
    distinct, weights = np.unique(drawn, return_counts=True)
    own, to_drawn = points[distinct], distances[:, distinct]
    visits = rng.permuted(np.tile(drawn, (_PASSES, 1)), axis=1).ravel()
    tree = linkage(squareform(to_drawn[distinct], checks=False)) if len(own) > 1 else None
    nearest = to_drawn.argmin(axis=1)

    def each_way(k: int) -> Iterator[Ints]:
        yield nearest_centres(points, k_means_centres(own, weights.astype(np.float32), k, rng))
        neural_gas(points, visits, centres := _random_centres(own, k, rng))
        yield nearest_centres(points, centres)
        yield nearest if tree is None else fcluster(tree, k, "maxclust")[nearest] - 1
        yield nearest_centres(points, _random_centres(own, k, rng))

    return np.array([[*each_way(k)] for k in counts], np.int8)


def _medians(points: Floats, partitions: Ints, k: int, diameter: float) -> Floats:
    full = partitions[[len(np.unique(labels)) == k for labels in partitions]]
    if len(full) < 2:
        return np.full(len(_INDICES), np.nan)
    return np.asarray(np.median(agreements(points, full, k, diameter), axis=1))


def agreements(points: Floats, partitions: Ints, k: int, diameter: float) -> Floats:
    """The four indices x the pairs of partitions, each of which has k clusters."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import pdist

    members = (partitions[:, None] == np.arange(k)[:, None]).astype(np.float32)
    flat, sizes = members.reshape(-1, len(points)), members.sum(axis=2)
    first, second = np.triu_indices(len(partitions), 1)
    shared = (flat @ flat.T).reshape(len(partitions), k, -1, k)[first, :, second].astype(float)
    matched = np.array([table[linear_sum_assignment(table, True)].sum() for table in shared])
    pairs, both = np.sum(sizes * (sizes - 1), axis=1), np.sum(shared * (shared - 1), axis=(1, 2))
    means = members @ points / sizes[..., None]
    own_means = np.take_along_axis(means, partitions[..., None].astype(np.intp), axis=1)
    to_mean = np.linalg.norm(points - own_means, axis=2)
    return np.array(
        [
            matched / len(points),
            both / (pairs[first] + pairs[second] - both),
            both / np.sqrt(pairs[first] * pairs[second]),
            1 - pdist(to_mean, "cityblock") / (len(points) * diameter),
        ]
    )
