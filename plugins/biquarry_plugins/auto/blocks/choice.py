"""Blocks compete for the entries of the matrix."""

from collections.abc import Sequence

import numpy as np

from biquarry_plugins.auto.blocks.fit import Fit

# A block that shares half of its genes and conditions with each of two others is half new.
_LEAST_NEW = 0.4
_LEAST_OWN = 0.1  # of its entries are in no other block


def choose_blocks(fits: Sequence[Fit], shape: tuple[int, ...], least: float) -> list[Fit]:
    """The blocks whose surprise is above `least` even without the entries of earlier ones.

    The best block may be a poor union of two good ones, so it also tries with the densest first.
    """

    def in_turn(power: float) -> tuple[float, list[Fit]]:
        total, chosen, is_covered = 0.0, [], np.zeros(shape, bool)
        for fit in sorted(
            fits, key=lambda f: -f.surprise / (len(f.rows) * len(f.columns)) ** power
        ):
            entries = np.ix_(fit.rows, fit.columns)
            new = fit.surprise - fit.evidence[is_covered[entries]].clip(0).sum()
            if new > max(least, _LEAST_NEW * fit.surprise):
                total += new
                is_covered[entries] = True
                chosen.append(fit)
        return total, chosen

    chosen = max(map(in_turn, (0, 0.5, 1)), key=lambda choice: choice[0])[1]
    # An early choice may be just the corner that later ones have in common.
    counts = np.zeros(shape, np.int16)
    for fit in chosen:
        counts[np.ix_(fit.rows, fit.columns)] += 1
    for fit in list(chosen):
        if np.mean(counts[entries := np.ix_(fit.rows, fit.columns)] == 1) < _LEAST_OWN:
            counts[entries] -= 1
            chosen.remove(fit)
    return chosen
