"""DataFrames and AnnData objects, in and out."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry.io.reading.assemble import assemble
from biquarry.io.reading.duplicates import numbered
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, examples, suggestion
from biquarry.model.result import Result
from biquarry.model.table import ColumnType, Matrix, Table
from biquarry.plugin.options import ReadOptions

_LONG = 10**10  # Arrow prints doubles from here on with an exponent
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


def from_anndata(adata: Any, options: Mapping[str, Any]) -> Dataset:
    return assemble(lambda parsed: matrix_of_anndata(adata, parsed), options)


def table_of_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame's cells. Its index gives the ids, unless it only numbers rows that have names."""
    frame = frame.infer_objects()
    header = [_name(column) for column in frame.columns]
    kinds = Counter(dtype.kind for dtype in frame.dtypes)
    is_binary = kinds["b"] > kinds["f"] + kinds["i"] + kinds["u"]
    columns = [_cells(frame.iloc[:, position], is_binary) for position in range(len(header))]
    ids = pa.array([_name(name) for name in frame.index], pa.string())
    if frame.index.name is None and pd.api.types.is_integer_dtype(frame.index):
        return Table(["", *header], [ids, *columns])
    return Table(["id", *header], [ids, *columns], id_position=0)


def matrix_of_anndata(adata: Any, options: ReadOptions) -> Matrix:
    """`X`, or the layer that the options name, with genes in rows."""
    layers = [*adata.layers] if adata.raw is None else [*adata.layers, "raw"]
    if options.layer is not None and options.layer not in layers:
        raise InputError(
            f"There is no layer {options.layer!r}. {suggestion(options.layer, layers)}"
        )
    holder = adata.raw if options.layer == "raw" else adata
    options.check_size(*holder.shape[::-1])
    stored = holder.X if options.layer in (None, "raw") else adata.layers[options.layer]
    if stored is None:
        raise InputError(f"It has no X. Name a layer with --layer: {examples(layers)}.")
    cells = stored[:]
    dense = cells.T.astype(float).toarray(order="C") if hasattr(cells, "toarray") else cells.T
    values = np.array(dense, float, order="C", copy=not hasattr(cells, "toarray") or None)
    return Matrix(values, holder.var.copy(), adata.obs.copy())


def annotate(adata: Any, result: Result, key: str) -> None:
    """Write a result into an AnnData, whose genes and cells may be others or in another order."""
    placed = {}
    for slot, names, table in zip(
        ("varm", "obsm"), (adata.var_names, adata.obs_names), result.memberships(), strict=True
    ):
        ids = numbered(names)
        if not table.index.isin(ids).any():
            raise InputError(
                f"The AnnData has ids like {examples(ids, 3)} in {slot[:3]}_names, and the result "
                f"has {examples(table.index, 3)}."
            )
        placed[slot] = table.reindex(ids, fill_value=False).set_axis(names)
    adata.varm[key], adata.obsm[key] = placed["varm"], placed["obsm"]
    patterns = result.patterns.to_frame().set_axis(placed["varm"].columns)
    adata.uns[key] = {"patterns": patterns, "provenance": json.dumps(result.provenance)}


def _name(label: Any) -> str:
    if isinstance(label, tuple):
        return "/".join(map(_name, label))
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    return "" if pd.api.types.is_scalar(label) and pd.isna(label) else str(label)


def _cells(column: pd.Series, is_binary: bool) -> pa.Array:
    """Doubles or text. Flags among numbers are text, and so are long ids, to keep each digit."""
    is_flag = column.dtype.kind == "b" and not is_binary
    is_long = column.dtype.kind in "iu" and (column >= _LONG).any()
    if pd.api.types.is_numeric_dtype(column) and not is_flag and not is_long:
        return pa.array(column.to_numpy(float, na_value=np.nan), from_pandas=True)
    return pa.array([_name(cell).strip() for cell in column], pa.string())


def _typed_categorical(frame: pd.DataFrame, options: Mapping[str, Any]) -> list[str]:
    """Columns of the category type where samples are in rows; else rows of words among numbers."""
    if options.get("samples_in_rows"):
        typed = frame.select_dtypes("category").columns
        others = (options.get("label"), *options.get("annotations", []))
        return [name for name in map(_name, typed) if name not in others]
    loose = frame.loc[:, frame.dtypes == np.dtype(object)]
    if not loose.shape[1] or frame.select_dtypes("number").shape[1]:
        return []
    words = loose.map(lambda cell: isinstance(cell, str))
    wordy = (words | loose.isna()).all(axis=1) & words.any(axis=1)
    names = [] if wordy.all() else map(_name, frame.index[wordy])
    return [name for name in names if name != options.get("label")]
