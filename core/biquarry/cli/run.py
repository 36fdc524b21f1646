"""`biquarry run`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import biquarry as bq
from biquarry.cli.options import Overwrite, PluginFiles
from biquarry.cli.terminal import say, show_table
from biquarry.harness import SUITES

_SHOWN = 200


def run(
    experiment: Annotated[Path | None, Argument(metavar="EXPERIMENT.toml")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="The folder to write or resume.")
    ] = None,
    suite: Annotated[
        str | None, Option(help=f"A built-in experiment: {', '.join(SUITES)}.")
    ] = None,
    miner: Annotated[
        list[str] | None, Option("--miner", "-m", help="A miner for the suite. By default, all.")
    ] = None,
    jobs: Annotated[int | None, Option(min=1, help="Runs at once. By default, one.")] = None,
    threads: Annotated[
        int | None, Option(min=1, help="Threads for each run. By default, its share of the cores.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan, and stop.")] = False,
    plugin: PluginFiles = None,
    overwrite: Overwrite = False,
) -> None:
    """Run an experiment file or a suite, and compare its miners. A file's plugins run as code."""
    from biquarry.cli.comparison import show_comparison
    from biquarry.harness.execution.execute import preview
    from biquarry.harness.results.record import TABLE
    from biquarry.io.folder import REPORT
    from biquarry.model.runs import FAILED

    if (experiment is None) == (suite is None) or (miner and not suite):
        raise bq.InputError("Give an experiment file, or else --suite NAME with any -m MINER.")
    with bq.plugin_files(*plugin or []):
        chosen = experiment or bq.suite(suite or "", miner or ())
        output = output or Path(f"biquarry-{suite or Path(experiment or '').stem}")
        if dry_run:
            plan = preview(chosen, output, overwrite)
            show_table("", list(plan.columns), plan[:_SHOWN].itertuples(index=False))
            left = plan["to do"].value_counts()
            counts = f"{left.get('mine', 0):,} to mine, {left.get('score', 0):,} only to score"
            say(f"{'...' * (len(plan) > _SHOWN)}\n{len(plan):,} runs: {counts}.")
            return
        runs = bq.run_experiment(
            chosen,
            output,
            jobs=jobs,
            threads=threads,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=True,
        )
    show_comparison(bq.compare(runs))
    say(f"\nEvery run is in {output / TABLE}; open {output / REPORT}")
    if runs["status"].isin(FAILED).any():
        raise typer.Exit(1)
