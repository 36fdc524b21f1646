"""Graphs, contexts and levels as single files for other programs. None replaces a file."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from biquarry.io.export import write_tsv
from biquarry.kit.graphs import SetOrder
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, suggestion
from biquarry.model.levels import Levels
from biquarry.model.result import Graph, Result

_SHOWN = 4  # names in a node's label


def write_graph(result: Result, name: str, path: str | PathLike[str]) -> None:
    """Write one of a result's graphs as .graphml or .dot."""
    import networkx as nx

    if name not in result.graphs:
        raise InputError(f"The result has no graph {name!r}. {suggestion(name, result.graphs)}")
    graph = result.graphs[name].copy()
    if isinstance(result.graphs.given[name], SetOrder):  # its nodes are the patterns
        for number, pattern in enumerate(result.patterns):
            levels = pattern.condition_columns.get("level", [""] * len(pattern.conditions))
            intent = [
                f"{c}{'=' * bool(v)}{v}" for c, v in zip(pattern.conditions, levels, strict=True)
            ]
            intent += filter(None, [pattern.notes.get("attributes")])
            graph.nodes[number].update(genes=", ".join(pattern.genes), attributes=", ".join(intent))
    writers = {
        ".graphml": lambda to: nx.write_graphml(graph, to),
        ".dot": lambda to: _write_dot(graph, to),
    }
    _write_new(Path(path), writers)


def write_levels(levels: Levels, data: Dataset, path: str | PathLike[str]) -> None:
    """Write each cell's level as .tsv, or the formal context as Burmeister's .cxt."""
    _write_new(
        Path(path),
        {
            ".tsv": lambda to: write_tsv(levels.to_frame(data), to),
            ".cxt": lambda to: _write_cxt(levels.to_context(data), to),
        },
    )


def _write_new(path: Path, writers: dict[str, Callable[[Path], object]]) -> None:
    if path.suffix.lower() not in writers:
        raise InputError(f"Give {path} one of the endings {' or '.join(writers)}.")
    if path.exists() or not path.parent.is_dir():
        raise InputError(f"{path} is taken, or its folder does not exist. Choose another name.")
    with TemporaryDirectory(dir=path.parent, prefix=".biquarry-") as scratch:
        writers[path.suffix.lower()](staged := Path(scratch, "file"))
        staged.rename(path)


def _write_dot(graph: Graph, path: Path) -> None:
    def quoted(*lines: object) -> str:
        escaped = (str(line).replace("\\", "\\\\").replace('"', '\\"') for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    def shortened(text: object) -> str:
        names = str(text).split(", ")
        more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
        return ", ".join(names[:_SHOWN]) + more

    kind, link = ("digraph", "->") if graph.is_directed() else ("graph", "--")
    nodes = (
        f"  {quoted(node)} [label={quoted(*map(shortened, about.values() or [node]))}];"
        for node, about in graph.nodes(data=True)
    )
    edges = (f"  {quoted(edge[0])} {link} {quoted(edge[1])};" for edge in graph.edges)
    path.write_text(
        "\n".join([f"{kind} {{", "  node [shape=box];", *nodes, *edges, "}\n"]), "utf-8"
    )


def _write_cxt(context: pd.DataFrame, path: Path) -> None:
    names = (" ".join(name.splitlines()) for name in (*context.index, *context.columns))
    rows = map("".join, np.where(context.to_numpy(), "X", "."))
    lines = ["B", "", *map(str, context.shape), "", *names, *rows]
    path.write_text("\n".join(lines) + "\n", "utf-8")
