"""An experiment's folder: the table of runs and their ranking, beside the results."""

from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from biquarry.harness.results.comparison import compare
from biquarry.io.export import write_tsv
from biquarry.io.folder import (
    REPORT,
    Writers,
    check_writable,
    is_ours,
    publish,
    read_manifest,
    refuse_different,
    text_writer,
)
from biquarry.model.errors import InputError
from biquarry.report.experiment_page import experiment_page

MANIFEST, TABLE, RANKING, EXACT = "experiment.json", "runs.tsv", "ranking.tsv", "runs.parquet"
_ATTRS = ("better", "rank_by")


def check_folder(folder: Path, names: list[str], overwrite: bool) -> None:
    """An experiment may grow, but rows of the earlier table go only with `overwrite`."""
    earlier = check_writable(folder / MANIFEST, [TABLE, RANKING, EXACT, REPORT])
    if earlier and not overwrite and not set(earlier["runs"]) <= set(names):
        raise refuse_different(folder)


def write_runs(runs: pd.DataFrame, folder: Path, names: list[str]) -> None:
    comparison = compare(runs)
    writers: Writers = {
        EXACT: runs.to_parquet,
        REPORT: text_writer(experiment_page(comparison, folder.resolve().name)),
        TABLE: partial(write_tsv, runs),
        RANKING: partial(write_tsv, comparison.to_frame()),
    }
    publish(
        folder / MANIFEST,
        {"runs": names, **{key: runs.attrs[key] for key in _ATTRS}},
        writers,
        overwrite=True,
    )


def load_runs(folder: str | PathLike[str]) -> pd.DataFrame:
    """The table that `run_experiment` returned for this folder."""
    path = Path(folder, EXACT)
    manifest = read_manifest(Path(folder, MANIFEST))
    if manifest is None:
        raise InputError(f"There is no finished experiment in {folder}: it has no {MANIFEST}.")
    if not is_ours(path, manifest):
        raise InputError(f"{path} is missing or has changed. Run the experiment again.")
    runs = pd.read_parquet(path.absolute())
    runs.attrs = {name: manifest[name] for name in _ATTRS}
    return runs
