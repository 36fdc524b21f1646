"""`biquarry evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import biquarry as bq
from biquarry.cli.options import (
    MovedData,
    Params,
    PluginFiles,
    Seed,
    Threads,
    parse_params,
    takes_reading_options,
)
from biquarry.cli.terminal import show_evaluation, tell


@takes_reading_options
def evaluate(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    evaluator: Annotated[str, Option("--evaluator", "-e", help="See `list`.")],
    reading: dict[str, Any],
    param: Params = None,
    data: MovedData = None,
    seed: Seed = 0,
    threads: Threads = None,
    plugin: PluginFiles = None,
) -> None:
    """Score a stored result, and add the tables to its folder.

    Its input is read as before. Reading options add to that, such as --truth or --samples.
    """
    from biquarry.api.jobs import evaluate_folder

    with bq.plugin_files(*plugin or []):
        chosen = bq.evaluator(evaluator, **parse_params(param))
        evaluation, files = evaluate_folder(
            folder, chosen, data, reading, seed=seed, threads=threads
        )
    show_evaluation(evaluator, evaluation)
    for name in files:
        tell(f"Wrote {folder / name}")
