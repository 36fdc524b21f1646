"""`biquarry report`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import biquarry as bq
from biquarry.cli.options import Measures, MovedData, PluginFiles, takes_reading_options
from biquarry.cli.terminal import say


@takes_reading_options
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result's or an experiment's folder.")],
    reading: dict[str, Any],
    data: MovedData = None,
    measure: Measures = None,
    plugin: PluginFiles = None,
) -> None:
    """Write report.html again, with all evaluations that the folder holds.

    Reading options add to the result's own, such as --samples for labels in the heatmaps.
    """
    with bq.plugin_files(*plugin or []):
        say(f"Wrote {bq.write_report(folder, data, measure=measure, **reading)}")
