"""Comparing an experiment's miners: forming the cases, tuning the grids and ranking."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from biquarry.harness.results.ranking import rank, ranks_of
from biquarry.model.comparison import Comparison
from biquarry.model.errors import InputError, suggestion
from biquarry.model.names import distinct_names
from biquarry.model.runs import FAILED

_COSTS = {"seconds": "lower", "peak_mb": "lower"}


def compare(runs: pd.DataFrame, measure: str | None = None) -> Comparison:
    """Rank the miners of an experiment by one measure.

    Miners are ranked within each case, which is usually one matrix. A run without a score ranks
    last. In each case, a miner with a grid gets the point that did best in the other cases.

    Parameters
    ----------
    runs : pandas.DataFrame
        The table from `run_experiment` or `load_runs`, or some of its rows.
    measure : str, optional
        A column such as "recovery.ce", "seconds" or "peak_mb". The default is the experiment's
        `rank_by`.

    Returns
    -------
    Comparison
        The rankings with their tests, and the grid points that were chosen.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> bq.compare(runs).measure
    'recovery.ce'
    >>> bq.compare(runs, "seconds").better
    'lower'
    """
    directions = {**runs.attrs.get("better", {}), **_COSTS}
    usable = [name for name, way in directions.items() if way != "neither" and name in runs]
    if measure is not None and measure not in usable:
        raise InputError(f"The runs cannot be ranked by {measure!r}. {suggestion(measure, usable)}")
    measure = measure or runs.attrs.get("rank_by")
    given, points = (runs[column].map(json.loads) for column in ("params", "miner_grid"))
    fixed = [{k: v for k, v in a.items() if k not in b} for a, b in zip(given, points, strict=True)]
    runs = runs.assign(configuration=distinct_names(runs["miner"], given))
    if measure is None or runs[measure].isna().all():
        return Comparison(runs, None, "higher", {}, pd.DataFrame(), ["No measure ranks the runs."])
    better, values = directions[measure], runs[measure].astype(float)
    if measure in _COSTS:
        values = values.where(runs["result"] != "")
    worst = min(values.min(), 0) if better == "higher" else values.max()
    runs["score"] = values.fillna(worst)
    scores, failures, notes = _by_case(runs.assign(failed=values.isna()))
    has_grid = points.map(bool)
    entries = pd.Series(distinct_names(runs["miner"], fixed), runs.index)[has_grid]
    untuned = list(runs["configuration"][~has_grid].unique())
    rankings = {"untuned": rank(scores[untuned], failures[untuned], better)} if untuned else {}
    chosen, tuned = [], []
    for entry, grid in runs["configuration"].groupby(entries, sort=False).unique().items():
        is_one_matrix = scores.index.get_level_values("matrix").nunique() == 1
        if is_one_matrix and len(scores[grid].drop_duplicates()) == 1:
            notes.append(f"{entry} has no other data to be tuned on, so its grid is not ranked.")
            continue
        picks = list(_picks(ranks_of(scores[grid], failures[grid] == 1, better)))
        tuned.append(name := f"{entry}, tuned")
        for table in (scores, failures):
            table[name] = np.array([table.at[case, point] for case, point, _ in picks])
        chosen += [(name, case[0], case[2], *pick) for case, *pick in picks]
    if tuned:
        rankings["tuned"] = rank(scores[untuned + tuned], failures[untuned + tuned], better)
    choices = pd.DataFrame(chosen, columns=["miner", "dataset", "seed", "chosen", "chosen on"])
    return Comparison(runs, measure, better, rankings, choices, notes)


def _by_case(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Tables of cases x configurations with the mean score and the share of failures, and notes.

    A case is one matrix, since several seeds or preparations of the same data are not independent
    evidence. If there is only one matrix and its seeds give different scores, they are the cases.
    """
    runs = runs.assign(matrix=runs["data_hash"].replace("", None).fillna(runs["dataset"]))
    matrices, notes = runs.groupby("matrix"), []
    is_measured = (~runs["failed"] | runs["status"].isin(FAILED)).groupby(runs["matrix"]).any()
    if n_left_out := (~is_measured).sum():
        notes.append(f"The measure applies to no run on {n_left_out} of the matrices: left out.")
    runs["dataset"] = matrices["dataset"].transform("first")
    by_seed = (
        runs.groupby(["configuration", "seed"])["score"].mean().groupby("configuration").nunique()
    )
    if is_measured.sum() > 1 or by_seed.max() == 1:
        runs["seed"] = matrices["seed"].transform("min")
    else:
        notes.append("The cases are seeds on one matrix: tests and tuning speak of that one alone.")
    runs = runs[runs["matrix"].map(is_measured)]
    case = ["dataset", "matrix", "seed"]
    means = runs.groupby([*case, "configuration"])[["score", "failed"]].mean()
    order = pd.MultiIndex.from_frame(runs[case].drop_duplicates()), runs["configuration"].unique()
    scores, failures = (means[c].unstack().reindex(order[0], columns=order[1]) for c in means)
    return scores, failures, notes


def _picks(ranks: pd.DataFrame) -> Iterator[tuple[Any, str, str]]:
    """Yield each case, the grid point chosen for it, and the words for where it was chosen.

    The point has the best mean rank in the dataset's other cases or, if there are none, in the
    other datasets. A case never takes part in its own choice.
    """
    datasets = ranks.groupby("dataset", sort=False)
    totals = datasets.transform("sum").to_numpy()
    overall = ranks.sum().to_numpy()
    has_replicates = datasets.transform("size").to_numpy() > 1
    elsewhere = np.where(has_replicates[:, None], totals, overall) - ranks.to_numpy()
    for case, best, replicated in zip(
        ranks.index, elsewhere.argmin(axis=1), has_replicates, strict=True
    ):
        yield case, ranks.columns[best], "other seeds" if replicated else "other datasets"
