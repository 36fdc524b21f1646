"""Tests of whether miners differ over independent cases. They are exact for few cases.

Friedman's test asks whether any differ (Demsar 2006, JMLR 7:1). Pairs are compared by Wilcoxon's
signed ranks with Holm's correction, so that two miners' p does not hang on their ranks among the
others (Benavoli, Corani and Mangili 2016, JMLR 17:152).
"""

from functools import lru_cache
from itertools import permutations

import numpy as np

from biquarry.model.arrays import Floats

_FEW_CASES, _MOST_EXACT = 10, 200  # for Friedman's test of over two miners, and for the others
_MOST_OUTCOMES = 200_000  # that are listed at once


def friedman_p(ranks: Floats) -> float:
    """From the ranks, as cases x miners. Under the null, each case's are in a random order."""
    from scipy.special import chdtrc

    n_cases, n_miners = ranks.shape
    centred = np.rint(2 * ranks - (n_miners + 1)).astype(np.int64)  # whole even with ties
    observed = np.sum(centred.sum(axis=0) ** 2)
    if not observed:
        return 1.0
    is_few = n_cases <= _MOST_EXACT if n_miners == 2 else n_cases < _FEW_CASES and n_miners < 8
    if is_few and (exact := _rank_sums(centred)):
        sums, chances = exact
        return float(min(chances[np.sum(sums**2, axis=1) >= observed].sum(), 1))
    return float(chdtrc(n_miners - 1, (n_miners - 1) * observed / np.sum(centred**2)))


def _rank_sums(ranks: np.ndarray) -> tuple[np.ndarray, Floats] | None:
    """Every sorted vector of rank sums with its chance, or None if there are too many."""
    sums = np.sort(ranks[:1])
    chances: np.ndarray = np.ones(1)
    for case in ranks[1:]:
        orders = np.array(sorted({*permutations(case.tolist())}))
        if len(sums) * len(orders) > _MOST_OUTCOMES:
            return None
        outcomes = np.sort((sums[:, None] + orders).reshape(-1, len(case)))
        sums, which = np.unique(outcomes, axis=0, return_inverse=True)
        chances = np.bincount(which.ravel(), np.repeat(chances / len(orders), len(orders)))
    return sums, chances


def signed_rank_p(differences: Floats) -> float:
    """The two-sided p of Wilcoxon's test. Zeros are dropped, and ties share their ranks."""
    from scipy.special import ndtr

    differences = differences[differences != 0]
    _, which, counts = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    doubled = (2 * np.cumsum(counts) - counts + 1)[which]
    lower = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    if len(doubled) > _MOST_EXACT:
        spread = np.linalg.norm(doubled.astype(float))
        return float(2 * ndtr((2 * lower - doubled.sum()) / spread))
    return float(min(2 * _cumulative(tuple(np.sort(doubled).tolist()))[lower], 1))


@lru_cache(maxsize=256)
def _cumulative(ranks: tuple[int, ...]) -> Floats:
    """The distribution function of the sum of a random subset of the ranks."""
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[:-rank]
        chances /= 2
    return np.cumsum(chances)


def holm(p: Floats) -> Floats:
    """The p-values adjusted so that the chance of any false difference is at most the level."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
