"""What a reader returns: cells still to be understood, or a matrix that is known to be one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
import pyarrow as pa

from biquarry.model.arrays import Floats

ColumnType = Literal["integer", "float", "text"]


@dataclass(frozen=True, eq=False)
class Table:
    """The columns under a header. Each is an Arrow array of trimmed text, or of doubles."""

    header: Sequence[str]
    columns: Sequence[pa.Array]
    id_position: int | None = None
    """Where the format fixes it: the column of the ids."""
    n_leading: int | None = None
    """Where the format fixes it: the id and annotation columns before the samples."""
    n_sample_rows: int = 0
    """The first rows, if they describe the samples."""
    sample_info: pd.DataFrame | None = None
    """What the file says of its samples elsewhere, indexed by their ids."""
    decimal_comma_likely: bool = False
    notes: Sequence[str] = ()
    column_types: Sequence[ColumnType] = ()

    def text(self, position: int) -> list[str]:
        """One column as text."""
        return [cell or "" for cell in self.columns[position].cast(pa.string()).to_pylist()]


@dataclass(frozen=True, eq=False)
class Matrix:
    """Genes x conditions. Each axis has a table indexed by its ids, which may repeat."""

    values: Floats
    genes: pd.DataFrame
    conditions: pd.DataFrame
    categories: dict[str, list[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()
