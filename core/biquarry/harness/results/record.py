"""An experiment's folder: the table of runs and their ranking, beside the results."""

from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from biquarry.api import log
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
    set_aside,
    text_writer,
)
from biquarry.model.errors import InputError
from biquarry.report.experiment_page import experiment_page

MANIFEST, TABLE, RANKING, EXACT = "experiment.json", "runs.tsv", "ranking.tsv", "runs.parquet"
_ATTRS = ("better", "rank_by")


def check_folder(folder: Path, names: list[str], overwrite: bool) -> None:
    """Refuse to drop rows of an earlier table without `overwrite`. `names` are the planned runs."""
    earlier = check_writable(folder / MANIFEST, [TABLE, RANKING, REPORT])
    if not (earlier and EXACT in earlier["files"]):  # else a damaged one is set aside
        check_writable(folder / MANIFEST, [EXACT])
    if earlier and not overwrite and not set(earlier["runs"]) <= set(names):
        raise refuse_different(folder)


def write_runs(runs: pd.DataFrame, folder: Path, names: list[str]) -> None:
    """Write the table of runs, the ranking, the report and the manifest that lists them."""
    comparison = compare(runs)
    writers: Writers = {
        EXACT: runs.to_parquet,
        REPORT: text_writer(experiment_page(comparison, folder)),
        TABLE: partial(write_tsv, runs),
        RANKING: partial(write_tsv, comparison.to_frame()),
    }
    if (table := folder / EXACT).exists() and not is_ours(table, read_manifest(folder / MANIFEST)):
        log.warning(f"{table} is not as it was written: it is now {set_aside(table).name}.")
    publish(
        folder / MANIFEST,
        {"runs": names, **{key: runs.attrs[key] for key in _ATTRS}},
        writers,
        overwrite=True,
    )


def load_runs(folder: str | PathLike[str]) -> pd.DataFrame:
    """Read the table of runs from a finished experiment's folder.

    Parameters
    ----------
    folder : path
        The folder that `run_experiment` or `biquarry run` wrote.

    Returns
    -------
    pandas.DataFrame
        The table as `run_experiment` returned it, with its `attrs`.

    Examples
    --------
    >>> runs = bq.run_experiment(bq.suite("overlap", ["random"], seeds=[0]), "overlap")
    >>> bq.load_runs("overlap").equals(runs)
    True
    """
    path = Path(folder, EXACT)
    manifest = read_manifest(Path(folder, MANIFEST))
    if manifest is None:
        raise InputError(f"There is no finished experiment in {folder}: it has no {MANIFEST}.")
    if not is_ours(path, manifest):
        raise InputError(f"{path} is missing or has changed. Run the experiment again.")
    runs = pd.read_parquet(path.absolute())
    runs.attrs = {name: manifest[name] for name in _ATTRS}
    return runs
