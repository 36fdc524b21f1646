"""Scoring an experiment's runs, and grouping them into independent cases."""

from collections.abc import Mapping

import pandas as pd

from biquarry.harness.results.ranking import Scores
from biquarry.model.runs import FAILED

_SEED_MARK = "/seed "
COSTS = {"seconds": "timeout", "peak_mb": "memory"}
"""Each cost, with the status of a run that was ended at its limit."""


def scored(runs: pd.DataFrame, measure: str, better: str) -> dict[str, pd.Series]:
    """Each run's `score`, which is NaN where the measure does not apply, `failed` and `unknown`."""
    values = runs[measure].astype(float)
    failed = values.isna() | ((runs["result"] == "") & (measure in COSTS))
    # A measure applies to data on which it has scored a run, or on which no run has finished.
    matrices = _matrices(runs)
    applies = (~failed).groupby(matrices).transform("any")
    applies |= runs["status"].isin(FAILED).groupby(matrices).transform("all")
    unknown = failed & (runs["status"] != COSTS.get(measure)) & (measure in COSTS)
    values = values.mask(unknown)
    worst = min(values.min(), 0) if better == "higher" else values.max()
    score = values.fillna(worst).where(applies)
    return {"score": score, "failed": failed, "unknown": unknown}


def scored_by_ranks(runs: pd.DataFrame, directions: Mapping[str, str]) -> dict[str, pd.Series]:
    """As `scored`, with each run's mean rank by the measures that apply to its data."""
    ranks, failures = [], []
    for measure, better in directions.items():
        own = scored(runs, measure, better)
        rivals = own["score"].mask(own["failed"]).groupby([runs["dataset"], runs["seed"]])
        places = rivals.rank(ascending=better == "lower", na_option="bottom")
        ranks.append(places.where(own["score"].notna()))
        failures.append(own["failed"] | own["score"].isna())
    score, failed = pd.concat(ranks, axis=1).mean(axis=1), pd.concat(failures, axis=1).all(axis=1)
    return {"score": score, "failed": failed, "unknown": pd.Series(False, runs.index)}


def cases_of(runs: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Each scored run's case, and any note.

    The seeds and preparations of one file are not independent evidence, and nor are data that a
    source draws with one seed. If there is only one case and its seeds give different scores,
    they are the cases.
    """
    matrices = _matrices(runs)
    if "case" in runs:
        cases = runs["case"].replace("", None).fillna(matrices)
    else:  # In format 1, every source drew its data with the experiment's own seeds.
        is_drawn = matrices.groupby(runs["dataset"]).transform("nunique") > 1
        cases = runs["seed"].astype(str).where(is_drawn | (runs["dataset_grid"] != "{}"), matrices)
    cases = cases.groupby(matrices).transform("first").where(runs["score"].notna())
    by_seed = runs.groupby(["configuration", "seed"])["score"].mean()
    if cases.nunique() > 1 or by_seed.groupby("configuration").nunique().max() == 1:
        return cases, []
    note = "The cases are seeds on one matrix: tests and tuning speak of that one alone."
    return cases + _SEED_MARK + runs["seed"].astype(str), [note]


def by_case(runs: pd.DataFrame, configurations: list[str]) -> Scores:
    """The means of the scored runs. The cases are indexed by their first dataset and seed."""
    runs = runs.dropna(subset="case")
    firsts = runs.drop_duplicates("case")[["dataset", "case", "seed"]]
    means = runs.groupby(["case", "configuration"])[["score", "failed", "unknown"]].mean()
    index = pd.MultiIndex.from_frame(firsts.rename(columns={"case": "matrix"}))
    tables = (means[c].unstack().reindex(firsts["case"], columns=configurations) for c in means)
    values, failed, unknown = (table.set_axis(index) for table in tables)
    return Scores(values, failed, unknown, all(_SEED_MARK in case for case in firsts["case"]))


def _matrices(runs: pd.DataFrame) -> pd.Series:
    """Data that could not be loaded have no hash."""
    return runs["data_hash"].replace("", None).fillna(runs["dataset"])
