"""Writing graphs, formal contexts and levels for other programs. No file is ever replaced."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from biquarry.io.export import write_tsv
from biquarry.io.networks import NETWORKS
from biquarry.kit.graphs import SetOrder
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, suggestion
from biquarry.model.findings import Graph
from biquarry.model.levels import Levels
from biquarry.model.result import Result

_NAMES_IN_LABEL = 4  # A node's label lists this many names, and counts the rest.


def write_graph(result: Result, name: str, path: str | PathLike[str]) -> None:
    """Write one of a result's graphs for Cytoscape, Gephi or Graphviz.

    Parameters
    ----------
    result : Result
    name : str
        A key of `result.graphs`. Or, for any result, "network" for the patterns with their hub
        genes, and "similarity" for the patterns with each other.
    path : str or path
        A new file that ends in .graphml or .dot.

    Raises
    ------
    InputError
        If there is no such graph, or the file exists or has another ending.

    Examples
    --------
    >>> from pathlib import Path
    >>> data = bq.Dataset(np.array([[1.0, 1.0], [1.0, 0.0]]), ["a", "b"], ["x", "y"])
    >>> result = bq.mine(data, bq.miner("fca", keep="all"), transform="none")
    >>> bq.write_graph(result, "lattice", "lattice.dot")
    >>> Path("lattice.dot").read_text().splitlines()[0]
    'digraph {'
    """
    import networkx as nx

    if name not in (names := [*result.graphs, *NETWORKS]):
        raise InputError(f"The result has no graph {name!r}. {suggestion(name, names)}")
    graph = result.graphs[name].copy() if name in result.graphs else NETWORKS[name](result)
    if isinstance(result.graphs.given.get(name), SetOrder):  # Its nodes are the patterns.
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
    write_new(Path(path), writers)


def write_levels(levels: Levels, data: Dataset, path: str | PathLike[str]) -> None:
    """Write a discretized matrix as a table of levels, or as a formal context.

    Parameters
    ----------
    levels : Levels
        The levels, as from `discretize`.
    data : Dataset
        The data that they belong to, which give the ids.
    path : str or path
        A new file that ends in .tsv for the table, or in .cxt for Burmeister's format.

    Raises
    ------
    InputError
        If the file exists or has another ending.

    Examples
    --------
    >>> data = bq.Dataset(np.array([[1.0, 1.0], [1.0, 0.0]]), ["a", "b"], ["x", "y"])
    >>> levels = bq.Levels(["high"], np.array([[0, 0], [0, -1]]))
    >>> bq.write_levels(levels, data, "context.cxt")
    >>> bq.read("context.cxt").values.tolist()
    [[1.0, 1.0], [1.0, 0.0]]
    """
    write_new(
        Path(path),
        {
            ".tsv": lambda to: write_tsv(levels.to_frame(data), to),
            ".cxt": lambda to: _write_cxt(levels.to_context(data), to),
        },
    )


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a table to a new TSV file."""
    write_new(path, {".tsv": lambda to: write_tsv(table, to)})


def write_new(path: Path, writers: dict[str, Callable[[Path], object]]) -> None:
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
        more = f" and {len(names) - _NAMES_IN_LABEL} more" if len(names) > _NAMES_IN_LABEL else ""
        return ", ".join(names[:_NAMES_IN_LABEL]) + more

    kind, link = ("digraph", "->") if graph.is_directed() else ("graph", "--")
    nodes = (
        f"  {quoted(node)} [label={quoted(*map(shortened, lines))}];"
        for node, about in graph.nodes(data=True)
        for lines in [[about["label"]] if "label" in about else about.values() or [node]]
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
