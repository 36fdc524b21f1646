"""Choosing the few fits that explain most, each for what those before it leave unexplained."""

import heapq
from collections.abc import Sequence

import numpy as np

from biquarry.kit import Floats, Mask
from biquarry_plugins.auto.fit import Fit
from biquarry_plugins.auto.modules import MIN_GENES

_SMALL_PART = 0.2


def choose_blocks(
    fits: Sequence[Fit], shape: tuple[int, ...], least: float
) -> tuple[list[Fit], Mask]:
    """The blocks whose new cells alone have a surprise above `least`, and the cells of all.

    The best block may be a poor union of two good ones, so it also tries with the densest first.
    """

    def in_turn(power: float) -> tuple[float, list[Fit], Mask]:
        total, chosen, covered = 0.0, [], np.zeros(shape, bool)
        for fit in sorted(
            fits, key=lambda f: -f.surprise / (len(f.rows) * len(f.columns)) ** power
        ):
            cells = np.ix_(fit.rows, fit.columns)
            known = covered[cells].mean(axis=1)
            if known.mean() <= 0.5 and fit.surprise - 1.25 * known @ fit.gains > least:
                total += fit.surprise - known @ fit.gains
                covered[cells] = True
                chosen.append(fit)
        return total, chosen, covered

    return max(map(in_turn, (0, 0.5, 1)), key=lambda choice: choice[0])[1:]


def choose_modules(
    fits: Sequence[Fit], n_genes: int, least: float, limit: int, max_overlap: float
) -> dict[Fit, float]:
    """Take the module that most improves on its genes' best so far, again and again.

    Each comes with the part of its surprise that was new.
    """
    best, chosen = np.zeros(n_genes), dict[Fit, float]()
    members = np.zeros((n_genes, min(limit, len(fits))), bool)
    waiting = [(-fit.surprise * fit.weight, number) for number, fit in enumerate(fits)]
    heapq.heapify(waiting)
    while waiting and len(chosen) < limit:
        fit = fits[number := heapq.heappop(waiting)[1]]
        news = fit.surprise * np.maximum(fit.gains - best[fit.rows], 0).sum() / fit.gains.sum()
        sizes = np.array([min(len(other.rows), len(fit.rows)) for other in chosen])
        shared = members[fit.rows, : len(chosen)].sum(axis=0)
        if news <= least or (shared > max_overlap * sizes).any():
            continue
        # News only fall, so the others need no new look while this one leads.
        if waiting and news * fit.weight < -waiting[0][0]:
            heapq.heappush(waiting, (-news * fit.weight, number))
            continue
        members[fit.rows, len(chosen)] = True
        best[fit.rows] = np.maximum(best[fit.rows], fit.gains)
        chosen[fit] = news
    return chosen


def with_islands(modules: dict[Fit, float], islands: dict[Fit, float], room: int) -> list[Fit]:
    """The best of both. An island is cut out of the modules around it, unless it is much of one."""
    islands = {
        island: news
        for island, news in islands.items()
        if all(np.isin(module.rows, island.rows).mean() <= _SMALL_PART for module in modules)
    }
    merits = modules | islands
    best = sorted(merits, key=lambda fit: -merits[fit])[:room]
    cut = np.concatenate([np.zeros(0, int), *(fit.rows for fit in best if fit in islands)])
    found = [fit if fit in islands else fit.without(cut) for fit in best]
    return [fit for fit in found if len(fit.rows) >= MIN_GENES and fit.surprise > 0]


def one_for_each_split(blocks: list[Fit], modules: list[Fit], n_conditions: int) -> list[Fit]:
    """Shifts between the same two groups of conditions are pieces of one pattern.

    A module is only high on one side against the other, so it may join from either. A block has a
    level of its own.
    """
    joined: dict[object, Fit] = {}
    for fit in blocks + modules:
        inside = np.isin(np.arange(n_conditions), fit.columns)
        side = inside.tobytes() if fit.model == "level" else fit
        if fit.model == "level" and fit in modules and side not in joined:
            side = other if (other := (~inside).tobytes()) in joined else side
        joined[side] = joined[side].with_genes_of(fit) if side in joined else fit
    return list(joined.values())


def in_order(fits: Sequence[Fit], shapes: Floats) -> list[Fit]:
    """The most surprising first, but a profile much like an earlier one has to wait."""
    profiles = np.array([fit.signs @ shapes[fit.rows] for fit in fits]).reshape(-1, shapes.shape[1])
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True).clip(1e-20)
    surprises = np.array([fit.surprise * fit.weight for fit in fits])
    likeness = np.zeros(len(fits))
    order: list[int] = []
    while len(order) < len(fits):
        merits = surprises * (1 - likeness)
        merits[order] = -np.inf
        order.append(int(merits.argmax()))
        likeness = np.maximum(likeness, (profiles @ profiles[order[-1]]) ** 2)
    return [fits[number] for number in order]
