"""The choice of the best rows, or columns, in each of many LAS searches."""

import math

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel


@inline
def _surprise(z: float) -> float:
    """-log of the normal upper tail."""
    if z < 20:
        return -math.log(0.5 * math.erfc(z / math.sqrt(2)))
    return z * z / 2 + math.log(z * math.sqrt(2 * math.pi)) + 1 / (z * z)


@kernel
def take_best(
    sums: Floats,
    ranked: Floats,
    searches: Ints,
    may_resize: bool,
    costs: Floats,
    sizes: Ints,
    other_costs: Floats,
    other_sizes: Ints,
    scores: Floats,
) -> None:
    """Turn each row of `sums` into 1 for its highest and 0 elsewhere. `ranked` is `sums`, sorted.

    `costs` are the logs of the ways to choose 1, 2, ... With `may_resize` it sets the best `sizes`.
    """
    for place, search in enumerate(searches):
        falling, other = ranked[place, ::-1], other_sizes[search]
        if may_resize:
            total, best = 0.0, -1e300
            for size in range(1, len(falling) + 1):
                if size > 1 and falling[size - 1] <= 0:
                    break
                total += falling[size - 1]
                square = total * total / (size * other)
                # The surprise is below z^2 / 2 + 20, a bound that saves most calls of erfc.
                if size == 1 or square / 2 + 20 - costs[size - 1] > best:
                    score = _surprise(total / math.sqrt(size * other)) - costs[size - 1]
                    if score > best:
                        best, sizes[search] = score, size
            scores[search] = best - other_costs[other - 1]
        line, cut, room = sums[place], falling[sizes[search] - 1], sizes[search]
        room -= np.count_nonzero(falling[:room] > cut)  # for those that tie with the last
        for item in range(len(line)):
            is_tied = line[item] == cut and room > 0
            room -= is_tied
            line[item] = line[item] > cut or is_tied
