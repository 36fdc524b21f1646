"""k-modes on the genes' interdependence R, and fuzzy membership (Wu, Chan and Wong 2011).

A gene's multiple redundancy, MR, is the sum of its R with the other genes of its cluster, and the
gene of highest MR is the cluster's mode. k-modes seeks the highest SR, the sum of the modes' MR.
A gene's membership of a cluster is proportional to R(gene, mode)^(2 / (fuzziness - 1)).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry import Run
from biquarry.kit import Floats, Ints
from biquarry_plugins.fmaca.interdependence import STEPS

_MOST_ROUNDS = 30


class Clustering(NamedTuple):
    """`mr` is each gene's summed R with the rest of its cluster, in which the mode has most."""

    modes: Ints
    cluster: Ints
    mr: Floats

    @property
    def sr(self) -> float:
        return float(self.mr[self.modes].sum())

    def leading(self, merit: Floats, count: int) -> Ints:
        """Each cluster's genes of most merit."""
        order = np.lexsort((-merit, self.cluster))
        place = np.arange(len(order)) - np.searchsorted(self.cluster[order], self.cluster[order])
        return order[place < count]

    def extended(self, rows: Ints, to_modes: Floats) -> Clustering:
        """This clustering of some `rows`, with other genes at their closest mode and no MR."""
        cluster, mr = to_modes.argmax(axis=1), np.zeros(len(to_modes))
        cluster[rows], mr[rows] = self.cluster, self.mr
        return Clustering(rows[self.modes], cluster, mr)


def greedy_modes(table: Ints, k: int) -> Ints:
    """Each next mode adds most to the genes' R with their closest mode, as in PAM's BUILD."""
    modes, closest = np.zeros(k, np.int64), np.zeros(len(table), table.dtype)
    parts = np.array_split(table, len(table) // 64 + 1)
    for number in range(k):
        totals = np.concatenate([np.maximum(part, closest).sum(axis=1) for part in parts])
        totals[modes[:number]] = 0
        modes[number] = totals.argmax()
        closest = np.maximum(closest, table[modes[number]])
    return modes


def best_clustering(table: Ints, first_modes: Ints, n_starts: int, run: Run) -> Clustering:
    """The highest SR from these modes and from further random ones, strongest cluster first."""
    others = (_spread_modes(table, len(first_modes), run.rng) for _ in range(n_starts - 1))
    starts = [first_modes, *others]
    best = max(
        Run(threads=run.threads).map(lambda modes: k_modes(table, modes), starts),
        key=lambda c: c.sr,
    )
    order = np.argsort(-best.mr[best.modes], kind="stable")
    return Clustering(best.modes[order], order.argsort()[best.cluster], best.mr)


def k_modes(table: Ints, modes: Ints) -> Clustering:
    """Assign each gene to its closest mode and find the modes again, until they stay."""
    from biquarry_plugins.fmaca.kernels import fill_multiple_redundancy

    totals = np.zeros(len(table), np.int64)
    for _ in range(_MOST_ROUNDS):
        cluster = table[modes].argmax(axis=0)
        before = modes
        modes = modes.copy()
        cluster[before] = np.arange(len(modes))
        for number, mode in enumerate(before):
            members = np.flatnonzero(cluster == number)
            fill_multiple_redundancy(table, members, totals)
            if totals[members].max() > totals[mode]:
                modes[number] = members[totals[members].argmax()]
        if (modes == before).all():
            break
    return Clustering(modes, cluster, totals / STEPS)


def chosen_k(sr: pd.Series) -> int:
    """The smallest k within 1% of the best SR or, if SR still rises at the end, the knee."""
    values, ks = sr.to_numpy(), sr.index.to_numpy()
    near_best = int(np.argmax(values >= 0.99 * values.max()))
    if near_best < 0.75 * (len(ks) - 1) or len(ks) < 3:
        return int(ks[near_best])
    return int(ks[np.argmax(values - np.interp(ks, ks[[0, -1]], values[[0, -1]]))])


def memberships(to_modes: Floats, fuzziness: float) -> Floats:
    """Genes x clusters, from each gene's R with the modes. With no R at all, they are equal."""
    closest = to_modes.max(axis=1, keepdims=True)
    relative = np.divide(to_modes, closest, out=np.ones(to_modes.shape), where=closest > 0)
    weights = relative ** (2 / (fuzziness - 1))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _spread_modes(table: Ints, k: int, rng: np.random.Generator) -> Ints:
    """Each next mode is drawn from the half of the genes that the earlier ones explain least."""
    modes = [int(rng.integers(len(table)))]
    closest = np.zeros(len(table))
    while len(modes) < k:
        closest = np.maximum(closest, table[modes[-1]])
        closest[modes] = np.inf
        least = np.argsort(closest, kind="stable")[: (len(table) - len(modes) + 1) // 2]
        modes.append(int(rng.choice(least)))
    return np.array(modes)
