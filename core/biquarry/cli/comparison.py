"""Printing an experiment's comparison in the terminal."""

import pandas as pd
from rich.text import Text

from biquarry.cli.terminal import say, show_table
from biquarry.model.comparison import Comparison, Ranking
from biquarry.model.runs import COLUMNS, DESIGN
from biquarry.model.text import as_text

_MINERS_ACROSS = 3
_MOST_TABLES = 4
_MOST_MESSAGES = 20


def show_comparison(comparison: Comparison) -> None:
    """Print every measure if the experiment is small, then the runs' messages and the rankings."""
    runs = comparison.runs
    n_across = -(-runs["configuration"].nunique() // _MINERS_ACROSS)
    if runs["dataset"].nunique() * n_across <= _MOST_TABLES:
        for dataset, rows in runs.groupby("dataset", sort=False):
            _show_means(str(dataset), rows)
    # Why a run found nothing is in runs.tsv, and is shown only for a miner that never found any.
    is_idle = (runs["status"] == "empty").groupby(runs["miner"]).transform("all")
    told = runs[(runs["message"] != "") & ((runs["status"] != "empty") | is_idle)]
    told = told.assign(cause=told["message"].where(told["status"] != "empty"))
    for row in told.drop_duplicates(["miner", "status", "cause"])[:_MOST_MESSAGES].itertuples():
        say(f"\n{row.miner} on {row.dataset} ({row.status}): {row.message}")
    for name, ranking in comparison.rankings.items():
        _show_ranking(f"Ranking by {comparison.measure} ({name})", ranking)
    for note in comparison.notes:
        say(note)


def _show_ranking(title: str, ranking: Ranking) -> None:
    rows = [
        (miner, rank, mean, "-" if pd.isna(low) else f"{as_text(low)} to {as_text(high)}", failed)
        for miner, rank, mean, low, high, failed in ranking.table.itertuples()
    ]
    show_table(title, ["miner", "mean rank", "mean", "95% interval", "share failed"], rows)
    if pd.notna(ranking.friedman_p):
        say(f"Friedman's test of any difference gives p = {ranking.friedman_p:.2g}.")
    say(ranking.verdict)


def _show_means(dataset: str, runs: pd.DataFrame) -> None:
    others = runs.columns.difference([*COLUMNS, *DESIGN, "configuration", "score"], sort=False)
    measures = ["n_patterns", "seconds", *others]
    by_miner = runs.astype(dict.fromkeys(measures, float)).groupby("configuration", sort=False)
    means = by_miner[measures].mean().T.dropna(how="all")
    statuses = by_miner["status"].agg(_counted)
    by_measure = {str(m): _marked(row, runs.attrs["better"].get(m)) for m, row in means.iterrows()}
    by_measure = {"runs": [Text(status) for status in statuses], **by_measure}
    for first in range(0, len(statuses), _MINERS_ACROSS):
        shown = slice(first, first + _MINERS_ACROSS)
        rows = [(measure, *row[shown]) for measure, row in by_measure.items()]
        show_table(
            f"{dataset}: means over seeds, * for the best", ["", *statuses.index[shown]], rows
        )


def _counted(statuses: pd.Series) -> str:
    return ", ".join(f"{count} {status}" for status, count in statuses.value_counts().items())


def _marked(values: pd.Series, better: str | None) -> list[Text]:
    """The values as text, with a star on the best unless all are equal."""
    best = {"higher": values.max(), "lower": values.min()}.get(better or "")
    wins = (values == best) & (values.nunique(dropna=False) > 1)
    return [
        Text(f"*{as_text(value)}", "bold") if won else Text(as_text(value))
        for value, won in zip(values, wins, strict=True)
    ]
