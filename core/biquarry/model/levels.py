"""A matrix cut into named levels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from biquarry.model.arrays import Ints, Mask
from biquarry.model.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Levels:
    """Each cell's level, as a position in `names`, or -1 for none.

    Where levels overlap, `second` holds a cell's other level. `cuts` has the cut points.
    """

    names: Sequence[str]
    first: Ints
    second: Ints | None = None
    cuts: pd.DataFrame = field(default_factory=pd.DataFrame)
    of_steps: bool = False
    """Whether a cell's level is that of the step to it from the condition before."""

    def mask(self, name: str) -> Mask:
        """The cells that have this level."""
        level = self.names.index(name)
        found: Mask = self.first == level
        return found if self.second is None else found | (self.second == level)

    def to_frame(self, data: Dataset) -> pd.DataFrame:
        """Each cell's level by name: empty for none, and joined by + for two."""
        cells = np.array([*self.names, ""], object)[self.first]
        if self.second is not None:
            cells += np.array([*(f"+{name}" for name in self.names), ""], object)[self.second]
        return pd.DataFrame(cells, data.genes, data.conditions)

    def to_context(self, data: Dataset) -> pd.DataFrame:
        """Genes x attributes: `CONDITION=LEVEL`, or just the conditions if there is one level."""
        suffixes = [f"={name}" for name in self.names] if len(self.names) > 1 else [""]
        columns = [condition + suffix for suffix in suffixes for condition in data.conditions]
        return pd.DataFrame(
            np.hstack([self.mask(name) for name in self.names]), data.genes, columns
        )
