"""An experiment's runs, side by side."""

import json
from collections.abc import Iterator

import pandas as pd

from biquarry.harness.execute import COLUMNS
from biquarry.harness.plan import with_params


def compare(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    """Each dataset's name, its measures x miners as means over seeds, and the statuses."""
    runs = runs.assign(contender=_contenders(runs))
    measures = ["n_patterns", "seconds", *runs.columns.difference([*COLUMNS, "contender"], False)]
    for dataset, rows in runs.groupby("dataset", sort=False):
        by_miner = rows.astype(dict.fromkeys(measures, float)).groupby("contender", sort=False)
        means = by_miner[measures].mean().T.dropna(how="all")
        yield str(dataset), means, by_miner["status"].agg(_counted)


def _contenders(runs: pd.DataFrame) -> list[str]:
    """Each run's miner, with only the parameters that tell it from others of its name."""
    params = [json.loads(text) for text in runs["params"]]
    shared: dict[str, set[str]] = {}
    first: dict[str, dict[str, object]] = {}
    for miner, given in zip(runs["miner"], params, strict=True):
        same = {
            key for key, value in first.setdefault(miner, given).items() if given.get(key) == value
        }
        shared[miner] = shared.get(miner, same) & same
    return [
        with_params(miner, {key: value for key, value in given.items() if key not in shared[miner]})
        for miner, given in zip(runs["miner"], params, strict=True)
    ]


def _counted(statuses: pd.Series) -> str:
    return ", ".join(f"{count} {status}" for status, count in statuses.value_counts().items())
