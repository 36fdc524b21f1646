"""Modules compete to explain their genes, so that copies do not survive."""

import heapq
from collections.abc import Sequence

import numpy as np

from biquarry.kit import Floats
from biquarry_plugins.auto.modules.members import Module, log_gains
from biquarry_plugins.auto.modules.profiles import WhitenedGenes

_LEAST_NEW = 0.5  # of its own gain, that a module must keep after the better ones are subtracted


def compete(genes: WhitenedGenes, modules: Sequence[Module], limit: int) -> dict[Module, float]:
    """Take the module of most merit, subtract its fit from its genes, and repeat.

    A module's merit is the sum of its genes' gains, each weighted by the gene's size, over the
    square root of their number, as in Stouffer's sum. So size alone does not buy it.
    """
    residuals, left = genes.vectors.copy(), np.ones(len(genes.vectors), np.float32)
    directions = [_unit(m.correlations @ genes.vectors[m.rows]) for m in modules]

    def merit(number: int) -> float:
        rows = modules[number].rows
        gains = log_gains((residuals[rows] @ directions[number]) ** 2 / left[rows])
        return float(gains @ genes.sizes[rows] / len(rows) ** 0.5)

    alone = [merit(number) for number in range(len(modules))]
    waiting, chosen = [(-own, number) for number, own in enumerate(alone)], dict[Module, float]()
    heapq.heapify(waiting)
    while waiting and len(chosen) < limit:
        marginal = merit(number := heapq.heappop(waiting)[1])
        if marginal <= _LEAST_NEW * alone[number]:
            continue
        # Marginal gains hardly ever rise, so a stale one is an upper bound (lazy greedy selection).
        if waiting and marginal < -waiting[0][0]:
            heapq.heappush(waiting, (-marginal, number))
            continue
        rows = modules[number].rows
        weights = residuals[rows] @ directions[number]
        residuals[rows] -= np.outer(weights, directions[number])
        left[rows] = (left[rows] - weights**2).clip(1e-4)
        chosen[modules[number]] = marginal
    return chosen


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-20))
