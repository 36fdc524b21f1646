"""`biquarry analyse`."""

from typing import Annotated, Any

from typer import Argument, Option

import biquarry as bq
from biquarry.cli.options import (
    Files,
    Output,
    Overwrite,
    Params,
    PluginFiles,
    Seed,
    Threads,
    parse_params,
    takes_preparation_options,
    takes_reading_options,
)
from biquarry.cli.terminal import say, show_table

_ROWS_SHOWN, _COLUMNS_SHOWN = 10, 6


@takes_reading_options
@takes_preparation_options
def analyse(
    name: Annotated[str, Argument(metavar="NAME", help="An analysis. See `list`.")],
    paths: Files,
    output: Output,
    reading: dict[str, Any],
    preparing: dict[str, Any],
    param: Params = None,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask cluster to work on, for correlation.")
    ] = None,
    plugin: PluginFiles = None,
    overwrite: Overwrite = False,
) -> None:
    """Run an analysis, which gives tables and figures instead of patterns."""
    with bq.plugin_files(*plugin or []):
        chosen = bq.analysis(name, **parse_params(param))
        data = bq.read(paths, **reading)
        found = bq.analyse(
            data,
            chosen,
            **preparing,
            seed=seed,
            threads=threads,
            progress=True,
            scheduler=scheduler,
        )
        found.save(output, overwrite=overwrite)
    for title, table in found.tables.items():
        first = table.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN]
        size = f"{title}: {len(table):,} rows x {table.shape[1]:,} columns"
        show_table(size, ["", *map(str, first.columns)], first.itertuples())
    say(f"\nThe tables and figures are in {output}")
