"""Result folders: result.json and Parquet tables."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from biquarry.io import arrow
from biquarry.io.folder import (
    Writers,
    is_ours,
    publish,
    read_manifest,
)
from biquarry.model.errors import InputError, PluginError
from biquarry.model.result import Graph, Graphs, LazyGraph, Provenance, Result, SetOrder

MANIFEST = "result.json"


def save(
    result: Result, folder: Path, *, overwrite: bool = False, exports: Writers | None = None
) -> None:
    """Write a result, and any `exports` beside it."""
    try:
        tables = _tables(result)
    except (pa.ArrowException, TypeError) as error:
        miner = result.provenance["miner"]
        raise PluginError(f"The miner {miner!r} gave values that no table holds: {error}") from None
    record = {
        **result.provenance,
        "truncated": result.truncated,
        "n_patterns": len(result.patterns),
        "tables": list(result.tables),
        "graphs": list(result.graphs),
    }
    writers = {_file(name): partial(_write, table) for name, table in tables.items()}
    publish(folder / MANIFEST, record, {**writers, **(exports or {})}, overwrite)


def add_exports(folder: Path, exports: Writers) -> None:
    """Write more files into a result's folder. They go when the result is overwritten."""
    publish(folder / MANIFEST, _manifest(folder), exports, overwrite=False)


def load(folder: Path, order: Callable[[SetOrder], Graph]) -> Result:
    """Read a result. `order` builds its Hasse diagrams, should they be asked for."""
    manifest = _manifest(folder)
    read = partial(_read, folder, manifest)
    try:
        provenance = TypeAdapter(Provenance).validate_python(manifest)
        tables, graphs, truncated = manifest["tables"], manifest["graphs"], manifest["truncated"]
    except (ValueError, KeyError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error}") from None
    genes, conditions = (
        pd.Index(read(f"{axis}s")["id"].to_pylist(), dtype=str, name=axis)
        for axis in ("gene", "condition")
    )

    def graph(number: int) -> LazyGraph:
        if _file(f"sets.{number}") in manifest["files"]:
            return SetOrder(arrow.sets_from_table(read(f"sets.{number}")))
        return partial(arrow.graph_from_tables, read(f"nodes.{number}"), read(f"edges.{number}"))

    return Result(
        arrow.patterns_from_table(read("patterns"), genes, conditions),
        provenance,
        {name: read(f"table.{name}").to_pandas() for name in tables},
        Graphs({name: graph(number) for number, name in enumerate(graphs)}, order),
        truncated,
        read("preparation").to_pandas(),
    )


def _tables(result: Result) -> dict[str, pa.Table]:
    tables = {
        "patterns": arrow.patterns_to_table(result.patterns),
        "genes": pa.table({"id": result.patterns.genes.tolist()}),
        "conditions": pa.table({"id": result.patterns.conditions.tolist()}),
        "preparation": pa.Table.from_pandas(result.fitted),
    }
    for name, frame in result.tables.items():
        tables[f"table.{name}"] = pa.Table.from_pandas(frame)
    for number, (name, given) in enumerate(result.graphs.given.items()):  # a name may be an id
        if isinstance(given, SetOrder):
            tables[f"sets.{number}"] = arrow.sets_to_table(given.sets)
        else:
            parts = arrow.graph_to_tables(result.graphs[name])
            tables[f"nodes.{number}"], tables[f"edges.{number}"] = parts
    return tables


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = read_manifest(folder / MANIFEST)
    if manifest is None:
        raise InputError(
            f"There is no result in {folder}: it has no {MANIFEST}. "
            "An experiment keeps its results in the folders that its runs.tsv names."
        )
    return manifest


def _file(name: str) -> str:
    return f"{quote(name, safe='')}.parquet"


def _write(table: pa.Table, path: Path) -> None:
    import pyarrow.parquet as pq

    pq.write_table(table, path, use_dictionary=["genes.list.element"], write_statistics=False)


def _read(folder: Path, manifest: Mapping[str, Any], name: str) -> pa.Table:
    import pyarrow.parquet as pq

    path = folder / _file(name)
    if not is_ours(path, manifest):
        raise InputError(f"{path} is missing, or has changed since it was saved. Mine again.")
    with pq.ParquetFile(path) as file:
        return file.read()
