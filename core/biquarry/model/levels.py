"""A discretized matrix, whose entries are named levels such as down and up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from biquarry.model.arrays import Ints, Mask
from biquarry.model.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Levels:
    """The level of each entry of a matrix, as a discretizer returns it.

    Parameters
    ----------
    names : sequence of str
        The names of the levels, from the lowest to the highest.
    first : ndarray of int, of shape (n_genes, n_conditions)
        Each entry's level as a position in `names`, or -1 for none.
    second : ndarray of int, optional
        If levels overlap, each entry's other level, or -1 for none.
    cuts : DataFrame, optional
        The cut points between the levels.
    of_steps : bool, default False
        Whether a level describes the change from the previous condition, instead of the value.

    Examples
    --------
    >>> levels = bq.Levels(["down", "up"], np.array([[0, -1, 1]]))
    >>> levels.mask("up").tolist()
    [[False, False, True]]
    """

    names: Sequence[str]
    first: Ints
    second: Ints | None = None
    cuts: pd.DataFrame = field(default_factory=pd.DataFrame)
    of_steps: bool = False

    def mask(self, name: str) -> Mask:
        """Which entries have a given level.

        Parameters
        ----------
        name : str
            One of `names`.

        Returns
        -------
        ndarray of bool, of shape (n_genes, n_conditions)
        """
        level = self.names.index(name)
        found: Mask = self.first == level
        return found if self.second is None else found | (self.second == level)

    def to_frame(self, data: Dataset) -> pd.DataFrame:
        """The name of each entry's level, as a table.

        Parameters
        ----------
        data : Dataset
            The data that were discretized. They supply the ids.

        Returns
        -------
        DataFrame
            Genes x conditions. Two levels are joined by +, and no level is an empty string.
        """
        entries = np.array([*self.names, ""], object)[self.first]
        if self.second is not None:
            entries += np.array([*(f"+{name}" for name in self.names), ""], object)[self.second]
        return pd.DataFrame(entries, data.genes, data.conditions)

    def to_context(self, data: Dataset) -> pd.DataFrame:
        """The formal context, which says whether each gene has each level in each condition.

        Parameters
        ----------
        data : Dataset
            The data that were discretized. They supply the ids.

        Returns
        -------
        DataFrame of bool
            Genes x attributes. An attribute is named `CONDITION=LEVEL`, or just `CONDITION` if
            there is one level.
        """
        suffixes = [f"={name}" for name in self.names] if len(self.names) > 1 else [""]
        columns = [condition + suffix for suffix in suffixes for condition in data.conditions]
        return pd.DataFrame(
            np.hstack([self.mask(name) for name in self.names]), data.genes, columns
        )
