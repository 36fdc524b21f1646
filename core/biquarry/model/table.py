"""What a reader returns: a Table for the core to interpret, or a finished Matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

ColumnType = Literal["integer", "float", "text"]


@dataclass(frozen=True, eq=False)
class Table:
    """A header and its columns, in which the core finds the ids, annotations and measurements.

    A reader usually gets one from `read_delimited`, `table_of_rows` or `table_of_frame`, and adds
    what its format fixes with `dataclasses.replace`.

    Parameters
    ----------
    header : sequence of str
        A name for each column.
    columns : sequence of pyarrow.Array
        Each is text without surrounding spaces, or float64.
    id_position : int, optional
        The position of the column of ids, if the format fixes it.
    n_leading : int, optional
        The number of id and annotation columns before the samples, if the format fixes it.
    n_sample_rows : int, default 0
        The number of rows at the top that describe the samples.
    sample_info : DataFrame, optional
        What the file says about its samples outside the table, indexed by their ids.
    decimal_comma_likely : bool, default False
        Whether the file suggests that a point may separate thousands, as semicolons do.
    notes : sequence of str, optional
        Sentences for the user about how the file was read.
    column_types : sequence of {"integer", "float", "text"}, optional
        Each column's type, as `Dataset.from_frame` gives it. Numeric columns are then
        measurements, whatever their names.

    Examples
    --------
    >>> import pyarrow as pa
    >>> table = bq.Table(["gene", "wt"], [pa.array(["TP53", "MYC"]), pa.array([1.5, None])])
    >>> table.text(1)
    ['1.5', '']
    """

    header: Sequence[str]
    columns: Sequence[pa.Array]
    id_position: int | None = None
    n_leading: int | None = None
    n_sample_rows: int = 0
    sample_info: pd.DataFrame | None = None
    decimal_comma_likely: bool = False
    notes: Sequence[str] = ()
    column_types: Sequence[ColumnType] = ()

    def text(self, position: int) -> list[str]:
        """One column as text.

        Parameters
        ----------
        position : int
            The column's position, counted from 0.

        Returns
        -------
        list of str
            A missing entry is an empty string.
        """
        return [entry or "" for entry in self.columns[position].cast(pa.string()).to_pylist()]


@dataclass(frozen=True, eq=False)
class Matrix:
    """A numeric matrix, which a reader returns if its format leaves nothing to interpret.

    Parameters
    ----------
    values : ndarray, SciPy sparse array or Storage, of shape (n_genes, n_conditions)
        Floats, with NaN for missing values.
    genes, conditions : DataFrame
        The annotations of each axis, indexed by its ids. Ids may repeat.
    categories : dict of str to list of str, optional
        The categories of each categorical gene. Its values are positions in that list.
    notes : sequence of str, optional
        Sentences for the user about how the file was read.

    Examples
    --------
    >>> genes, samples = pd.DataFrame(index=["TP53"]), pd.DataFrame(index=["wt", "ko"])
    >>> bq.Matrix(np.array([[1.5, 2.0]]), genes, samples).values.shape
    (1, 2)
    """

    values: Any
    genes: pd.DataFrame
    conditions: pd.DataFrame
    categories: dict[str, list[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()
