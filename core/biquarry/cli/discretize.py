"""`biquarry discretize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import biquarry as bq
from biquarry.cli.options import (
    Files,
    Params,
    PluginFiles,
    parse_params,
    takes_preparation_options,
    takes_reading_options,
)
from biquarry.cli.terminal import show_table

_SHOWN = 10


@takes_reading_options
@takes_preparation_options
def discretize(
    paths: Files,
    discretizer: Annotated[str, Option("--discretizer", "-d", help="See `list`.")],
    reading: dict[str, Any],
    preparing: dict[str, Any],
    param: Params = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the levels (.tsv) or the context (.cxt).")
    ] = None,
    plugin: PluginFiles = None,
) -> None:
    """Show a discretizer's cut points, and export its levels."""
    with bq.plugin_files(*plugin or []):
        chosen = bq.discretizer(discretizer, **parse_params(param))
        found, data = bq.discretize(bq.read(paths, **reading), chosen, **preparing)
    if output:
        bq.write_levels(found, data, output)
    count = len(found.cuts)
    title = f"Cut points, the first {_SHOWN} of {count:,}" if count > _SHOWN else "Cut points"
    show_table(title, ["", *map(str, found.cuts.columns)], found.cuts[:_SHOWN].itertuples())
