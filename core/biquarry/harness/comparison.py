"""An experiment's runs, side by side."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from biquarry.harness.ranking import rank, ranks_of
from biquarry.model.errors import InputError, suggestion
from biquarry.model.runs import Comparison, with_params

_COSTS = {"seconds": "lower", "peak_mb": "lower"}


def compare(runs: pd.DataFrame, measure: str | None = None) -> Comparison:
    """Rank the miners of a table of runs by a measure, by default the experiment's own.

    A run without a score counts as worst. A miner with a grid is scored, in each case, at the point
    that did best in other cases.
    """
    directions = {**runs.attrs.get("better", {}), **_COSTS}
    usable = [name for name, way in directions.items() if way != "neither" and name in runs]
    if measure is not None and measure not in usable:
        raise InputError(f"The runs cannot be ranked by {measure!r}. {suggestion(measure, usable)}")
    measure = measure or runs.attrs.get("rank_by")
    given, points = (runs[column].map(json.loads) for column in ("params", "miner_grid"))
    fixed = [{k: v for k, v in a.items() if k not in b} for a, b in zip(given, points, strict=True)]
    runs = runs.assign(contender=_told_apart(runs["miner"], given))
    if measure is None:
        return Comparison(runs, None, "higher", {}, pd.DataFrame(), ["No measure ranks the runs."])
    better, values = directions[measure], runs[measure].astype(float)
    if measure in _COSTS:
        values = values.where(runs["result"] != "")
    worst = min(values.min(), 0) if better == "higher" else values.max()
    runs["score"] = values.fillna(worst)
    scores, failures = _by_case(runs.assign(failed=values.isna()))
    has_grid = points.map(bool)
    entries = pd.Series(_told_apart(runs["miner"], fixed), runs.index)[has_grid]
    untuned = list(runs["contender"][~has_grid].unique())
    rankings = {"untuned": rank(scores[untuned], failures[untuned], better)} if untuned else {}
    notes, chosen, tuned = [], [], []
    if has_grid.any() and len(scores) < 2:
        notes.append("A grid needs other datasets or seeds to be tuned on, so it is not ranked.")
    elif has_grid.any():
        for entry, grid in runs["contender"].groupby(entries, sort=False).unique().items():
            picks = list(_picks(ranks_of(scores[grid], failures[grid] == 1, better)))
            tuned.append(name := f"{entry}, tuned")
            for table in (scores, failures):
                table[name] = np.array([table.at[case, point] for case, point, _ in picks])
            chosen += [(name, case[0], case[2], *pick) for case, *pick in picks]
        rankings["tuned"] = rank(scores[untuned + tuned], failures[untuned + tuned], better)
    if len(runs.drop_duplicates(["dataset", "data_hash"])) == 1 and len(scores) > 1:
        notes.append("The cases are seeds on one dataset, so the tests speak of that one alone.")
    choices = pd.DataFrame(chosen, columns=["miner", "dataset", "seed", "chosen", "chosen on"])
    return Comparison(runs, measure, better, rankings, choices, notes)


def _by_case(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cases x contenders: the mean score, and the share of failures.

    A case is one matrix, since seeds on the same data are no fresh evidence. Only where there is
    just one matrix are its seeds the cases. A case in which nothing has a score is left out.
    """
    matrix = ["dataset", "data_hash"]
    if len(runs.drop_duplicates(matrix)) > 1:
        runs = runs.assign(seed=runs.groupby(matrix)["seed"].transform("min"))
    cells = runs.groupby([*matrix, "seed", "contender"], sort=False)[["score", "failed"]].mean()
    order = {
        "index": cells.reset_index("contender").index.unique(),
        "columns": runs["contender"].unique(),
    }
    scores, failures = (cells[column].unstack().reindex(**order) for column in cells)
    is_scored = (failures < 1).any(axis=1)
    return scores[is_scored].copy(), failures[is_scored].copy()


def _picks(ranks: pd.DataFrame) -> Iterator[tuple[Any, str, str]]:
    """For each case, the column that ranks best in the cases most like it, and which they are."""
    datasets = ranks.groupby("dataset", sort=False)
    totals, overall = datasets.transform("sum").to_numpy(), ranks.sum().to_numpy()
    has_kin = datasets.transform("size").to_numpy() > 1
    elsewhere = np.where(has_kin[:, None], totals, overall) - ranks.to_numpy()
    for case, best, kin in zip(ranks.index, elsewhere.argmin(axis=1), has_kin, strict=True):
        yield case, ranks.columns[best], "other seeds" if kin else "other datasets"


def _told_apart(miners: pd.Series, params: Iterable[dict[str, Any]]) -> list[str]:
    """Each run's miner, with only the parameters that tell it from others of its name."""
    runs = list(zip(miners, params, strict=True))
    shared: dict[str, dict[str, Any]] = {}
    for miner, given in runs:
        same = shared.setdefault(miner, given).items()
        shared[miner] = {key: value for key, value in same if (key, value) in given.items()}
    return [
        with_params(miner, {key: value for key, value in given.items() if key not in shared[miner]})
        for miner, given in runs
    ]
