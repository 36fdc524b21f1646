"""The lists that are tested: a pattern's up genes and its down genes, or all if it has no signs."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from biquarry import PatternSet
from biquarry.kit import Floats, Ints


class Sides(NamedTuple):
    """Each list's pattern and direction, and the list of each of the patterns' `gene_rows`."""

    patterns: Ints
    directions: NDArray[np.object_]
    of_genes: Ints

    @classmethod
    def of(cls, patterns: PatternSet) -> Self:
        """Every pattern has at least one list, and its up genes come first."""
        owners = np.repeat(np.arange(len(patterns)), patterns.n_genes)
        keys = 2 * owners + (patterns.signs < 0)
        is_used = np.bincount(keys, minlength=2 * len(patterns)) > 0
        is_used[::2] |= patterns.n_genes == 0
        numbers, is_down = np.divmod(np.flatnonzero(is_used), 2)
        names = np.array([None, "up", "down"], object)
        directions = names[patterns.has_signs[numbers] * (1 + is_down)]
        return cls(numbers, directions, (np.cumsum(is_used) - 1)[keys])

    def lowest(self, p: Floats) -> Floats:
        """Each pattern's lowest value, where `p` runs through the lists one or more times."""
        if not len(p):
            return p
        starts = np.flatnonzero(np.diff(self.patterns, prepend=-1))
        return np.minimum.reduceat(p.reshape(-1, len(self.patterns)), starts, axis=1).ravel()
