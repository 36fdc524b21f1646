"""Each gene's most correlated genes: cores to start from, and small modules that stand alone."""

from collections.abc import Iterator

import numpy as np

from biquarry import Run
from biquarry.kit import Floats, Ints, nearest_neighbours
from biquarry_plugins.auto.fit import Fit
from biquarry_plugins.auto.modules import MIN_GENES, gains_of, module_of

_NEAREST, _CORE = 64, 10
_MOST_CORES, _MOST_TRIED, _MOST_SEEDS = 600, 2000, 20_000
_APART = 1.15  # the members' mean gain over that of the best other gene


class Neighbours:
    def __init__(self, shapes: Floats, run: Run) -> None:
        seeds = shapes[:: len(shapes) // (_MOST_SEEDS + 1) + 1]
        self._shapes = shapes
        self._nearest, self._correlations = nearest_neighbours(shapes, _NEAREST, run, seeds)

    def cores(self) -> list[Ints]:
        """Small sets of correlated genes, the tightest first, that hardly overlap."""
        covered, found = np.zeros(len(self._shapes), bool), list[Ints]()
        for rows in self._tightest(_CORE)[:, :_CORE]:
            if len(found) < _MOST_CORES and covered[rows].mean() < 0.3:
                covered[rows] = True
                found.append(np.sort(rows))
        return found

    def islands(self) -> Iterator[Fit]:
        """Sets whose genes are all nearer to each other than any other gene is, such as operons."""
        for rows in self._tightest(MIN_GENES)[:_MOST_TRIED]:
            if len(gains := _island(self._shapes[rows])):
                yield module_of(self._shapes, rows[: len(gains)], gains)

    def _tightest(self, count: int) -> Ints:
        return self._nearest[np.argsort(-self._correlations[:, :count].sum(axis=1), kind="stable")]


def _island(shapes: Floats) -> Floats:
    """The gains of the most first genes that stand apart, each judged by the others' profile."""
    products = shapes @ shapes.T
    sums = np.cumsum(products, axis=1)  # each gene x the sum of the first 1, 2, ... genes
    is_inside = np.triu(np.ones(sums.shape, bool))
    squares = (sums * is_inside).sum(axis=0)
    own = products.diagonal()[:, None] * is_inside
    lengths = np.sqrt((squares - 2 * sums * is_inside + own).clip(1e-9))
    gains = gains_of((sums - own) / lengths, shapes.shape[1])
    outside = np.where(is_inside, 1, gains).max(axis=0)
    sizes = np.arange(1, len(sums) + 1)
    is_apart = (gains * is_inside).sum(axis=0) / sizes >= _APART * outside
    is_apart &= np.where(is_inside, gains, np.inf).min(axis=0) > outside
    sizes = sizes[is_apart & (sizes >= MIN_GENES) & (sizes <= len(sums) * 7 // 8)]
    return gains[: sizes.max(initial=0), sizes.max(initial=0) - 1]
