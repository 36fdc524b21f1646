"""`biquarry export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import biquarry as bq


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    output: Annotated[Path, Option("--output", "-o", help="The file: .graphml or .dot.")],
    graph: Annotated[str, Option(help="The graph's name.")] = "lattice",
) -> None:
    """Write one of a result's graphs for Cytoscape, Gephi or Graphviz."""
    bq.write_graph(bq.load(folder), graph, output)
