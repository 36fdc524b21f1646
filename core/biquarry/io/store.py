"""Result folders: result.json and Parquet tables."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from biquarry.io import arrow, evaluations
from biquarry.io.activities import activities_from_tables, activities_to_tables
from biquarry.io.folder import (
    Writers,
    is_ours,
    publish,
    read_manifest,
    short_hash,
)
from biquarry.kit.graphs import SetOrder
from biquarry.model.errors import InputError, PluginError
from biquarry.model.findings import Graphs, LazyGraph
from biquarry.model.result import Provenance, Result

MANIFEST = "result.json"


class _Manifest(Provenance):
    tables: list[str]
    graphs: list[str]
    truncated: bool


@dataclass(frozen=True)
class Packed:
    """A result in its stored form: the manifest's entries, and each file's bytes."""

    record: Mapping[str, Any]
    files: Mapping[str, bytes]

    @property
    def stamp(self) -> str:
        """A hash of the files."""
        return short_hash({name: sha256(file).hexdigest() for name, file in self.files.items()})


def save(
    result: Result, folder: Path, *, overwrite: bool = False, exports: Writers | None = None
) -> None:
    """Write a result, and any `exports` beside it."""
    write_packed(pack(result), folder, overwrite=overwrite, exports=exports)


def pack(result: Result) -> Packed:
    try:
        files = {_file(name): _to_bytes(table) for name, table in _tables(result).items()}
    except (pa.ArrowException, TypeError) as error:
        miner = result.provenance["miner"]
        raise PluginError(f"The miner {miner!r} gave values that no table holds: {error}") from None
    record = {
        **result.provenance,
        "truncated": result.truncated,
        "why_empty": result.why_empty,
        "has_own_activity": result.has_own_activity,
        "n_patterns": len(result.patterns),
        "tables": list(result.tables),
        "graphs": list(result.graphs),
    }
    return Packed(record, files)


def write_packed(
    packed: Packed, folder: Path, *, overwrite: bool, exports: Writers | None = None
) -> None:
    writers = {name: partial(Path.write_bytes, data=file) for name, file in packed.files.items()}
    publish(folder / MANIFEST, packed.record, {**writers, **(exports or {})}, overwrite)


def read_packed(folder: Path) -> Packed:
    """A folder's result, checked against its manifest."""
    manifest = manifest_of(folder)
    try:
        TypeAdapter(_Manifest).validate_python(manifest)
    except ValueError as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error}") from None
    names = [name for name in manifest["files"] if name.endswith(".parquet")]
    names = [name for name in names if not name.startswith(evaluations.PREFIX)]
    for path in (folder / Path(name).name for name in names):
        if not is_ours(path, manifest):
            raise InputError(f"{path} is missing, or has changed since it was saved. Mine again.")
    return Packed(manifest, {name: (folder / Path(name).name).read_bytes() for name in names})


def stored_size(folder: Path) -> int:
    """The bytes of a result's manifest and tables."""
    with suppress(OSError), os.scandir(folder) as files:
        return sum(f.stat().st_size for f in files if f.name.endswith((".parquet", MANIFEST)))
    return 0


def unpack(packed: Packed) -> Result:
    """The inverse of `pack`."""
    record, read = packed.record, partial(_read, packed)
    provenance = cast(Provenance, {key: record[key] for key in Provenance.__annotations__})
    tables, graphs, truncated = record["tables"], record["graphs"], record["truncated"]
    gene_table = read("genes")
    genes = pd.Index(gene_table["id"].to_pylist(), dtype=str, name="gene")
    conditions = pd.Index(read("conditions")["id"].to_pylist(), dtype=str, name="condition")

    def graph(number: int) -> LazyGraph:
        if _file(f"sets.{number}") in packed.files:
            return SetOrder(arrow.sets_from_table(read(f"sets.{number}")))
        return partial(arrow.graph_from_tables, read(f"nodes.{number}"), read(f"edges.{number}"))

    patterns = arrow.patterns_from_table(read("patterns"), genes, conditions)
    stored = [name.removesuffix(".parquet") for name in packed.files]
    symbols = None
    if "symbol" in gene_table.column_names:
        symbols = pd.Series(gene_table["symbol"].to_pylist(), genes, "string", "symbol")
    return Result(
        patterns,
        provenance,
        activities_from_tables(read, stored, patterns),
        {name: read(f"table.{name}").to_pandas() for name in tables},
        Graphs({name: graph(number) for number, name in enumerate(graphs)}),
        truncated,
        record.get("why_empty", ""),
        record.get("has_own_activity", False),
        read("preparation").to_pandas(),
        symbols,
    )


def _tables(result: Result) -> dict[str, pa.Table]:
    genes = {"id": pa.array(result.patterns.genes.tolist())}
    if result.symbols is not None:
        genes["symbol"] = pa.array(result.symbols.reindex(result.patterns.genes), pa.string())
    tables = {
        "patterns": arrow.patterns_to_table(result.patterns),
        "genes": pa.table(genes),
        "conditions": pa.table({"id": result.patterns.conditions.tolist()}),
        "preparation": pa.Table.from_pandas(result.fitted),
        **activities_to_tables(result),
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


def manifest_of(folder: Path) -> dict[str, Any]:
    manifest = read_manifest(folder / MANIFEST)
    if manifest is None:
        raise InputError(
            f"There is no result in {folder}: it has no {MANIFEST}. "
            "An experiment keeps its results in the folders that its runs.tsv names."
        )
    return manifest


def _file(name: str) -> str:
    return f"{quote(name, safe='')}.parquet"


def _to_bytes(table: pa.Table) -> bytes:
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, use_dictionary=["genes.list.element"], write_statistics=False)
    return bytes(sink.getvalue())


def _read(packed: Packed, name: str) -> pa.Table:
    import pyarrow.parquet as pq

    if _file(name) not in packed.files:
        raise InputError(f"The result's {MANIFEST} is damaged: it does not list {_file(name)}.")
    with pq.ParquetFile(pa.BufferReader(packed.files[_file(name)])) as file:
        return file.read(use_threads=False)
