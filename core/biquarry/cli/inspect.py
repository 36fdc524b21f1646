"""`biquarry inspect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import biquarry as bq
from biquarry.api import DEFAULT_MINER
from biquarry.cli.options import PluginFiles, TopGenes, Transform, takes_reading_options
from biquarry.cli.terminal import say


@takes_reading_options
def inspect(
    file: Annotated[Path, Argument(metavar="FILE", help="The expression matrix.")],
    reading: dict[str, Any],
    miner: Annotated[str, Option("--miner", "-m", help="Prepare for this miner.")] = DEFAULT_MINER,
    transform: Transform = "auto",
    top_genes: TopGenes = None,
    plugin: PluginFiles = None,
) -> None:
    """Show what is read from a file, and what preparation would do."""
    from biquarry.api.inspect import facts

    with bq.plugin_files(*plugin or []):
        for topic, fact in facts(bq.read(file, **reading), bq.miner(miner), transform, top_genes):
            say(f"{topic + ':':<16}{fact}")
