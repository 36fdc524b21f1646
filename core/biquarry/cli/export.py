"""`biquarry export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import biquarry as bq
from biquarry.cli.options import Measures


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result's or an experiment's folder.")],
    output: Annotated[
        Path,
        Option("--output", "-o", help="The file: .graphml or .dot, or .md, .tex, .tsv or .pdf."),
    ],
    graph: Annotated[
        str | None,
        Option(help="network, similarity or a miner's own. By default its lattice, or network."),
    ] = None,
    name: Annotated[
        str | None,
        Option(
            "--table", "--figure", help="The table ranking, differences or scores, or one figure."
        ),
    ] = None,
    measure: Measures = None,
) -> None:
    """Write a result's graph, or an experiment's table or figures for a paper."""
    from biquarry.harness.results.record import MANIFEST

    is_experiment = (folder / MANIFEST).exists()
    if graph if is_experiment else name or measure:
        raise bq.InputError("--graph is for a result, and the other options are for an experiment.")
    if is_experiment:
        bq.write_comparison(bq.compare(bq.load_runs(folder), measure), output, name)
    else:
        result = bq.load(folder)
        default = "lattice" if "lattice" in result.graphs else "network"
        bq.write_graph(result, graph or default, output)
