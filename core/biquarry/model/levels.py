"""A matrix cut into named levels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from biquarry.model.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Levels:
    """Each cell's level, as a position in `names`, or -1 for none.

    Where levels overlap, `second` holds a cell's other level. `cuts` has the cut points.
    """

    names: Sequence[str]
    first: Ints
    second: Ints | None = None
    cuts: pd.DataFrame = field(default_factory=pd.DataFrame)

    def mask(self, name: str) -> Mask:
        """The cells that have this level."""
        level = self.names.index(name)
        found: Mask = self.first == level
        return found if self.second is None else found | (self.second == level)
