"""Blocks compete for the entries of the matrix."""

from collections.abc import Sequence

import numpy as np

from biquarry_plugins.auto.blocks.fit import Fit

# A block that shares half of its genes and conditions with each of two others is half new.
_LEAST_NEW = 0.4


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

    return max(map(in_turn, (0, 0.5, 1)), key=lambda choice: choice[0])[1]
