"""The ids by which outside resources, such as gene sets, know the rows of a matrix."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry.model.arrays import Ints, Mask

GeneIdColumn = Annotated[
    str | None, Field(description="The column of the gene table whose ids are to be matched.")
]
"""The type of the parameter `gene_id`, which a plugin passes to `Dataset.gene_map`."""

_SEPARATORS = r"\s*(?:///|[;|])\s*"  # of Affymetrix's, MaxQuant's and NCBI's tables


@dataclass(frozen=True, eq=False)
class GeneMap:
    """Pairs of a row and an id. Several probes may share an id, and a probe may have several.

    Parameters
    ----------
    rows : ndarray of int
        The rows' positions, in rising order. A row without an id does not appear.
    ids : pandas.Index
        The id of each pair.
    n_rows : int
        The number of rows in the matrix.

    Examples
    --------
    >>> table = pd.DataFrame({"symbol": ["A", "A /// B", None]}, ["p1", "p2", "p3"])
    >>> data = bq.Dataset(np.eye(3), table.index, list("xyz"), gene_info=table)
    >>> symbols = data.gene_map("symbol")
    >>> symbols.rows.tolist(), symbols.ids.tolist()
    ([0, 1, 1], ['A', 'A', 'B'])
    >>> symbols.rows_in(["B"])
    array([False,  True, False])
    """

    rows: Ints
    ids: pd.Index
    n_rows: int

    @classmethod
    def of_lists(cls, column: pd.Series) -> Self:
        """Make the map from a column of a gene table.

        Parameters
        ----------
        column : Series
            The ids of each row of the matrix, separated by `///`, `;` or `|`.

        Returns
        -------
        GeneMap
        """
        text = column.reset_index(drop=True).convert_dtypes().astype("string").dropna()
        ids = text.str.split(_SEPARATORS, regex=True).explode()
        ids = ids[ids != ""]
        return cls(ids.index.to_numpy(np.int64), pd.Index(ids, dtype=object), len(column))

    def rows_in(self, ids: Iterable[str]) -> Mask:
        """Which rows have one of these ids.

        Parameters
        ----------
        ids : iterable of str
            Such as the members of a gene set. Unknown ids are ignored.

        Returns
        -------
        ndarray of bool, of shape (n_rows,)
        """
        return np.bincount(self.rows[self.ids.isin(list(ids))], minlength=self.n_rows) > 0
