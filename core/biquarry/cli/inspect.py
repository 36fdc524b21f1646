"""`biquarry inspect`."""

from typing import Annotated, Any

from typer import Option

import biquarry as bq
from biquarry.api import defaults
from biquarry.cli.options import (
    Files,
    PluginFiles,
    takes_preparation_options,
    takes_reading_options,
)
from biquarry.cli.terminal import say


@takes_reading_options
@takes_preparation_options
def inspect(
    paths: Files,
    reading: dict[str, Any],
    preparing: dict[str, Any],
    miner: Annotated[str, Option("--miner", "-m", help="Prepare for this miner.")] = defaults.MINER,
    plugin: PluginFiles = None,
) -> None:
    """Show what is read from a file, and what preparation would do."""
    from biquarry.api.inspect import facts
    from biquarry.api.preparation import PreparationOptions

    with bq.plugin_files(*plugin or []):
        options = PreparationOptions.of(**preparing)
        for topic, fact in facts(bq.read(paths, **reading), bq.miner(miner), options):
            say(f"{topic + ':':<16}{fact}")
