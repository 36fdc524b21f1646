"""Converting pandas DataFrames."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry.io.reading.assemble import assemble
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.table import ColumnType, Table

_LONG_INTEGER = 10**10  # Arrow prints a float of this size with an exponent, which spoils an id.
# The keys come from pandas' infer_dtype. A mixed column has numbers beside a row of categories.
_NUMERIC_TYPES: dict[str, ColumnType] = {
    "integer": "integer",
    "mixed-integer": "integer",
    "floating": "float",
    "mixed-integer-float": "float",
    "mixed": "float",
    "decimal": "float",
    "boolean": "float",
}


def from_frame(frame: pd.DataFrame, options: Mapping[str, Any]) -> Dataset:
    """The Dataset in a DataFrame, whose types say what is measured and what is categorical."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    named = [*options.get("categorical", []), *_typed_categorical(frame, options)]
    types = [_NUMERIC_TYPES.get(pd.api.types.infer_dtype(c), "text") for _, c in frame.items()]
    table = replace(table_of_frame(frame), column_types=["text", *types])  # The index comes first.
    return assemble(lambda _: table, {**options, "categorical": named})


def table_of_frame(frame: pd.DataFrame) -> Table:
    """Convert a DataFrame to a Table, for a reader plugin to return.

    The columns then get their roles as those of a text file do. To get a Dataset from your own
    DataFrame, use `Dataset.from_frame`, which goes by the column types.

    Parameters
    ----------
    frame : DataFrame
        Its index gives the ids. An unnamed index of integers gives way to a first column of ids.

    Returns
    -------
    Table
        The index, followed by the frame's columns.

    Examples
    --------
    >>> table = bq.table_of_frame(pd.DataFrame({"wt": [1.5, 0.5]}, index=["TP53", "MYC"]))
    >>> table.header, table.text(0)
    (['id', 'wt'], ['TP53', 'MYC'])
    """
    frame = frame.infer_objects()
    header = [_name(column) for column in frame.columns]
    n_of_kind = Counter(dtype.kind for dtype in frame.dtypes)
    is_binary = n_of_kind["b"] > n_of_kind["f"] + n_of_kind["i"] + n_of_kind["u"]
    columns = [_as_arrow(frame.iloc[:, position], is_binary) for position in range(len(header))]
    ids = pa.array([_name(name) for name in frame.index], pa.string())
    if frame.index.name is None and pd.api.types.is_integer_dtype(frame.index):
        return Table(["", *header], [ids, *columns])
    return Table(["id", *header], [ids, *columns], id_position=0)


def _name(label: Any) -> str:
    if isinstance(label, tuple):
        return "/".join(map(_name, label))
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    return "" if pd.api.types.is_scalar(label) and pd.isna(label) else str(label)


def _as_arrow(column: pd.Series, is_binary: bool) -> pa.Array:
    """A column as floats or text. Long integers, and booleans beside numbers, become text."""
    is_flag = column.dtype.kind == "b" and not is_binary
    is_long = column.dtype.kind in "iu" and (column >= _LONG_INTEGER).any()
    if pd.api.types.is_numeric_dtype(column) and not is_flag and not is_long:
        return pa.array(column.to_numpy(float, na_value=np.nan), from_pandas=True)
    return pa.array([_name(entry).strip() for entry in column], pa.string())


def _typed_categorical(frame: pd.DataFrame, options: Mapping[str, Any]) -> list[str]:
    """The genes that their type shows to be categorical.

    With samples in rows, they are the columns of the `category` type. With genes in rows, they are
    the rows of strings in a frame whose other rows hold numbers.
    """
    if options.get("samples_in_rows"):
        typed = frame.select_dtypes("category").columns
        others = (options.get("label"), *options.get("annotations", []))
        return [name for name in map(_name, typed) if name not in others]
    untyped = frame.select_dtypes([object, "str"])
    if not untyped.shape[1] or frame.select_dtypes("number").shape[1]:
        return []
    is_text = untyped.map(lambda entry: isinstance(entry, str))
    is_text_row = (is_text | untyped.isna()).all(axis=1) & is_text.any(axis=1)
    names = [] if is_text_row.all() else map(_name, frame.index[is_text_row])
    return [name for name in names if name != options.get("label")]
