"""`biquarry discretize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from biquarry.api import levels
from biquarry.api.read import read
from biquarry.cli.options import Params, PluginFiles, Transform, parse_params, takes_reading_options
from biquarry.cli.terminal import show_table
from biquarry.io.diagrams import write_levels
from biquarry.plugin.interfaces import Discretizer
from biquarry.plugin.registry import plugin_files, registry

_SHOWN = 10


@takes_reading_options
def discretize(
    file: Annotated[Path, Argument(metavar="FILE", help="The expression matrix.")],
    discretizer: Annotated[str, Option("--discretizer", "-d", help="See `list`.")],
    reading: dict[str, Any],
    param: Params = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the levels (.tsv) or the context (.cxt).")
    ] = None,
    transform: Transform = "auto",
    plugin: PluginFiles = None,
) -> None:
    """Show a discretizer's cut points, and export its levels."""
    with plugin_files(*plugin or []):
        chosen = registry().create(Discretizer, discretizer, parse_params(param))
        found, data = levels.discretize(read(file, **reading), chosen, transform=transform)
    if output:
        write_levels(found, data, output)
    title = "Cut points" + f", the first {_SHOWN} of {len(found.cuts):,}" * (
        len(found.cuts) > _SHOWN
    )
    show_table(title, ["", *map(str, found.cuts.columns)], found.cuts[:_SHOWN].itertuples())
