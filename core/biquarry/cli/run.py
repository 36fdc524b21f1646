"""`biquarry run`."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from rich.text import Text

from biquarry.cli.options import Output, Overwrite, PluginFiles, Threads
from biquarry.cli.terminal import as_text, say, show_table
from biquarry.harness.comparison import compare
from biquarry.harness.execute import FAILED, TABLE, run_experiment
from biquarry.plugin.registry import plugin_files

_MINERS_ACROSS = 3


def run(
    experiment: Annotated[Path, typer.Argument(metavar="EXPERIMENT.toml")],
    output: Output,
    threads: Threads = None,
    plugin: PluginFiles = None,
    overwrite: Overwrite = False,
) -> None:
    """Run an experiment file, and compare its miners."""
    with plugin_files(*plugin or []):
        runs = run_experiment(
            experiment, output, threads=threads, overwrite=overwrite, progress=True
        )
    _show_comparison(runs)
    said = runs[runs["message"] != ""].drop_duplicates(["dataset", "miner", "message"])
    for row in said.itertuples():
        say(f"\n{row.miner} on {row.dataset} ({row.status}): {row.message}")
    say(f"\nMeans over seeds; * marks the best. Every run is in {output / TABLE}.")
    if runs["status"].isin(FAILED).any():
        raise typer.Exit(1)


def _show_comparison(runs: pd.DataFrame) -> None:
    for dataset, means, statuses in compare(runs):
        cells = {str(m): _marked(row, runs.attrs["better"].get(m)) for m, row in means.iterrows()}
        cells = {"runs": [Text(status) for status in statuses], **cells}
        for first in range(0, len(statuses), _MINERS_ACROSS):
            shown = slice(first, first + _MINERS_ACROSS)
            rows = [(measure, *row[shown]) for measure, row in cells.items()]
            show_table(dataset, ["", *statuses.index[shown]], rows)


def _marked(values: pd.Series, better: str | None) -> list[Text]:
    best = {"higher": values.max(), "lower": values.min()}.get(better or "")
    wins = (values == best) & (values.nunique(dropna=False) > 1)
    return [
        Text(f"*{as_text(value)}", "bold") if won else Text(as_text(value))
        for value, won in zip(values, wins, strict=True)
    ]
