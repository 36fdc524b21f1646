"""`biquarry evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from biquarry.api.jobs import evaluate_folder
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
from biquarry.plugin.interfaces import Evaluator
from biquarry.plugin.registry import plugin_files, registry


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
    with plugin_files(*plugin or []):
        chosen = registry().create(Evaluator, evaluator, parse_params(param))
        evaluation, files = evaluate_folder(
            folder, chosen, data, reading, seed=seed, threads=threads
        )
    show_evaluation(evaluator, evaluation)
    for name in files:
        tell(f"Wrote {folder / name}")
