"""`biquarry export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import biquarry as bq


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    output: Annotated[Path, Option("--output", "-o", help="The file: .graphml or .dot.")],
    graph: Annotated[
        str | None,
        Option(help="network, similarity or a miner's own. By default its lattice, or network."),
    ] = None,
) -> None:
    """Write one of a result's graphs for Cytoscape, Gephi or Graphviz."""
    result = bq.load(folder)
    bq.write_graph(
        result, graph or ("lattice" if "lattice" in result.graphs else "network"), output
    )
