"""Patterns and graphs as Arrow tables, and back. docs/results.md describes the columns."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry.model.arrays import Bits, Ints, n_words, offsets_of
from biquarry.model.findings import Graph
from biquarry.model.pattern_set import Columns, PatternSet


def patterns_to_table(patterns: PatternSet) -> pa.Table:
    """One row a pattern."""
    columns = {
        "genes": _lists(patterns.offsets, patterns.gene_rows.astype(np.int32, copy=False)),
        "conditions": _blobs(patterns.condition_bits, np.arange(len(patterns) + 1)),
    }
    if patterns.error_bits is not None:
        columns["errors"] = _blobs(patterns.error_bits, patterns.offsets)
    columns |= {f"score.{name}": pa.array(s) for name, s in patterns.scores.items()}
    columns |= {f"note.{name}": pa.array(n, pa.string()) for name, n in patterns.notes.items()}
    for name, column in patterns.gene_columns.items():
        columns[f"gene.{name}"] = _lists(patterns.offsets, column)
    for name, column in patterns.condition_columns.items():
        columns[f"condition.{name}"] = _lists(patterns.condition_offsets, column)
    return pa.table(columns)


def patterns_from_table(table: pa.Table, genes: pd.Index, conditions: pd.Index) -> PatternSet:
    """The inverse of `patterns_to_table`."""
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    words = n_words(len(conditions))

    def group(prefix: str) -> Columns:
        return {
            name.removeprefix(prefix): _flat(column)
            for name, column in columns.items()
            if name.startswith(prefix)
        }

    return PatternSet(
        genes,
        conditions,
        offsets_of(columns["genes"].value_lengths().to_numpy()),
        _flat(columns["genes"]),
        _bits(columns["conditions"], words),
        scores=group("score."),
        notes=group("note."),
        gene_columns=group("gene."),
        condition_columns=group("condition."),
        error_bits=_bits(columns["errors"], words) if "errors" in columns else None,
    )


def sets_to_table(sets: Bits) -> pa.Table:
    """Rows of bits, with a column for each word."""
    return pa.table({f"word.{number}": word for number, word in enumerate(sets.T)})


def sets_from_table(table: pa.Table) -> Bits:
    """The inverse of `sets_to_table`."""
    return np.column_stack([column.to_numpy() for column in table.columns])


def graph_to_tables(graph: Graph) -> tuple[pa.Table, pa.Table]:
    """A graph's nodes and its edges, each with their attributes."""
    number = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    nodes = {"node": list(graph), **_attributes(data for _, data in graph.nodes(data=True))}
    links = {
        "source": pa.array([number[edge[0]] for edge in edges], pa.int64()),
        "target": pa.array([number[edge[1]] for edge in edges], pa.int64()),
        **_attributes(edge[2] for edge in edges),
    }
    kind = "Multi" * graph.is_multigraph() + "Di" * graph.is_directed() + "Graph"
    about = {"kind": kind, "graph": json.dumps(graph.graph)}
    return pa.table(nodes, metadata=about), pa.table(links)


def graph_from_tables(nodes: pa.Table, edges: pa.Table) -> Graph:
    """The inverse of `graph_to_tables`."""
    import networkx as nx

    kinds = {kind.__name__: kind for kind in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)}
    graph: Graph = kinds[nodes.schema.metadata[b"kind"].decode()]()
    graph.graph.update(json.loads(nodes.schema.metadata[b"graph"]))
    ids = [tuple(node) if isinstance(node, list) else node for node in nodes["node"].to_pylist()]
    graph.add_nodes_from(zip(ids, map(_own, nodes.to_pylist()), strict=True))
    graph.add_edges_from((ids[e["source"]], ids[e["target"]], _own(e)) for e in edges.to_pylist())
    return graph


def _attributes(items: Iterable[Mapping[str, Any]]) -> dict[str, list[Any]]:
    listed = list(items)
    names = dict.fromkeys(name for item in listed for name in item)
    return {f"attribute.{name}": [item.get(name) for item in listed] for name in names}


def _own(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name.removeprefix("attribute."): value
        for name, value in row.items()
        if name.startswith("attribute.") and value is not None
    }


def _lists(offsets: Ints, values: Any) -> pa.Array:
    return pa.LargeListArray.from_arrays(offsets.astype(np.int64), pa.array(values))


def _flat(column: pa.Array) -> Any:
    values = column.flatten() if pa.types.is_large_list(column.type) else column
    return values.to_numpy(zero_copy_only=False)


def _blobs(bits: Bits, offsets: Ints) -> pa.Array:
    """Rows `offsets[i]` to `offsets[i + 1]` of `bits` as the bytes of entry i, with no copy."""
    starts = offsets.astype(np.int64) * 8 * bits.shape[1]
    buffers = [None, pa.py_buffer(starts), pa.py_buffer(np.ascontiguousarray(bits).ravel())]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def _bits(blobs: pa.Array, words: int) -> Bits:
    size = blobs.total_values_length // 8
    return np.frombuffer(blobs.buffers()[2] or b"", np.uint64, size).reshape(-1, words)
