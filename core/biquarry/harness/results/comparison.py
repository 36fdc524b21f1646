"""Comparing an experiment's miners: forming the cases, tuning the grids and ranking."""

import json
from collections.abc import Sequence

import pandas as pd

from biquarry.harness.results.cases import COSTS, by_case, cases_of, scored, scored_by_ranks
from biquarry.harness.results.ranking import rank
from biquarry.harness.results.tuning import on_other_cases, on_tuning_data, with_tuned
from biquarry.model.comparison import Comparison, Ranking
from biquarry.model.errors import InputError, suggestion
from biquarry.model.names import distinct_names

_CHOSEN = ["miner", "dataset", "seed", "chosen", "chosen on"]


def compare(runs: pd.DataFrame, measure: str | Sequence[str] | None = None) -> Comparison:
    """Rank the miners of an experiment by one measure, or by several at once.

    Miners are ranked within each case, which is usually one matrix. A run without a score ranks
    last. In each case, a miner with a grid gets the point that did best in the other cases, or in
    the datasets for tuning.

    Parameters
    ----------
    runs : pandas.DataFrame
        The table from `run_experiment` or `load_runs`, or some of its rows.
    measure : str or list of str, optional
        A column such as "recovery.ce", "seconds" or "peak_mb". With several, a run's score is its
        mean rank by those that apply. The default is the experiment's `rank_by`.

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
    directions = _directions(runs, measure)
    runs = runs.assign(configuration=distinct_names(runs["miner"], runs["params"].map(json.loads)))
    if not directions:
        return Comparison(runs, None, "higher", {}, pd.DataFrame(), ["No measure ranks the runs."])
    if len(directions) == 1:
        ((name, better),) = directions.items()
        runs = runs.assign(**scored(runs, name, better))
    else:
        name, better = f"mean rank by {len(directions)} measures", "lower"
        runs = runs.assign(**scored_by_ranks(runs, directions))
    runs["case"], notes = cases_of(runs)
    if n_left_out := runs["data_hash"][runs["score"].isna()].nunique():
        notes.append(f"The measure applies to no run on {n_left_out} of the matrices: left out.")
    is_tuning = runs.get("split", pd.Series("", runs.index)) == "tuning"
    is_seen = runs["case"].isin(runs["case"][is_tuning].dropna())
    if (is_seen & ~is_tuning).any():
        notes.append("Data that are listed both for tuning and for reporting are not reported.")
    reported = runs.assign(case=runs["case"].mask(is_seen), score=runs["score"].mask(is_seen))
    rankings, chosen = dict[str, Ranking](), pd.DataFrame(columns=_CHOSEN)
    if reported["case"].notna().any():
        rankings, chosen, more = _ranked(reported, runs[is_tuning], name, better)
        notes += more
    else:
        notes.append("The measure applies to no dataset for reporting.")
    reported["score"] = reported["score"].mask(reported["unknown"])
    reported = reported.drop(columns=["failed", "unknown"])
    return Comparison(reported, name, better, rankings, chosen, notes, [*directions])


def _directions(runs: pd.DataFrame, asked: str | Sequence[str] | None) -> dict[str, str]:
    """Which way each measure is better, of those that are asked for and that some run has."""
    known = {**runs.attrs.get("better", {}), **dict.fromkeys(COSTS, "lower")}
    usable = [name for name, way in known.items() if way != "neither" and name in runs]
    given = asked or runs.attrs.get("rank_by") or []
    names = [given] if isinstance(given, str) else given
    for name in names:
        if asked and name not in usable:
            raise InputError(f"The runs cannot be ranked by {name!r}. {suggestion(name, usable)}")
    return {name: known[name] for name in names if name in runs and runs[name].notna().any()}


def _ranked(
    runs: pd.DataFrame, tuning: pd.DataFrame, measure: str, better: str
) -> tuple[dict[str, Ranking], pd.DataFrame, list[str]]:
    """The rankings without and with the tuned miners, the grid points chosen, and notes."""
    given, points = (runs[column].map(json.loads) for column in ("params", "miner_grid"))
    fixed = [{k: v for k, v in a.items() if k not in b} for a, b in zip(given, points, strict=True)]
    has_grid, configurations = points.map(bool), [*runs["configuration"].unique()]
    entries = pd.Series(distinct_names(runs["miner"], fixed), runs.index)[has_grid]
    untuned = [*runs["configuration"][~has_grid].unique()]
    scores = check = by_case(runs, configurations)
    cases = scores.values.index
    rankings = {"untuned": rank(scores.of(untuned), measure, better)} if untuned else {}
    chosen, tuned, notes = [], [], []
    for entry, own in runs["configuration"].groupby(entries, sort=False).unique().items():
        grid = [*own]
        is_one_matrix = runs["data_hash"][runs["case"].notna()].nunique() == 1
        if tuning["case"].notna().any():
            choices = on_tuning_data(by_case(tuning, grid).ranks(better), len(cases))
        elif len(cases) == 1 or (is_one_matrix and len(scores.values[grid].drop_duplicates()) == 1):
            notes.append(f"{entry} has no other data to be tuned on, so its grid is not ranked.")
            continue
        else:
            choices = on_other_cases(scores.of(grid).ranks(better))
        tuned.append(name := f"{entry}, tuned")
        scores = with_tuned(scores, name, grid, choices.points)
        check = with_tuned(check, name, grid, choices.from_earlier)
        for (dataset, _, seed), point, where in zip(cases, *choices[:2], strict=True):
            chosen.append((name, dataset, seed, grid[point], where))
    if tuned:
        miners = untuned + tuned
        rankings["tuned"] = rank(scores.of(miners), measure, better, check.of(miners))
    return rankings, pd.DataFrame(chosen, columns=_CHOSEN), notes
