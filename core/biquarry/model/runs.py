"""The table of an experiment's runs, and what comparing them gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

COLUMNS = [
    *("dataset", "miner", "params", "seed", "status", "message", "seconds", "peak_mb"),
    *("n_patterns", "result", "miner_grid", "dataset_grid", "data_hash"),
]
SCORED = ("ok", "empty", "truncated")
FAILED = ("timeout", "memory", "error")


def runs_table(
    rows: Sequence[Mapping[str, Any]], better: Mapping[str, str], rank_by: Sequence[str]
) -> pd.DataFrame:
    """One row a run. Its attrs have the measures' directions, and the first of `rank_by` in use."""
    runs = pd.DataFrame(rows)
    measures = [*(name for name in better if name in runs), *runs.columns]
    runs = runs[list(dict.fromkeys([*COLUMNS, *measures]))]
    runs = runs.astype({"n_patterns": "Int64", "seconds": float, "peak_mb": float})
    in_use = (name for name in rank_by if name in runs and runs[name].notna().any())
    runs.attrs = {"better": dict(better), "rank_by": next(in_use, None)}
    return runs


def with_params(name: str, params: Mapping[str, Any]) -> str:
    """A name for people: `planted(noise=0.25)`."""
    shown = ", ".join(f"{key}={value}" for key, value in params.items())
    return f"{name}({shown})" if shown else name


def told_apart(names: Iterable[str], params: Iterable[Mapping[str, Any]]) -> list[str]:
    """Each name, with only the parameters that tell it from others of that name."""
    runs = [(name, dict(_flattened(given))) for name, given in zip(names, params, strict=True)]
    shared: dict[str, dict[str, Any]] = {}
    for name, given in runs:
        same = shared.setdefault(name, given).items()
        shared[name] = {key: value for key, value in same if (key, value) in given.items()}
    return [
        with_params(name, {key: value for key, value in given.items() if key not in shared[name]})
        for name, given in runs
    ]


def _flattened(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in params.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@dataclass(frozen=True, eq=False)
class Ranking:
    """Miners by their mean rank over independent cases, such as datasets."""

    table: pd.DataFrame
    """Miners, best first: `rank`, `mean` with its 95% interval `low` to `high`, `failed`."""
    scores: pd.DataFrame
    """Cases x miners, with the worst score in place of a failure."""
    friedman_p: float
    """The chance of ranks so unequal if the miners were equally good. NaN if it cannot be told."""
    critical_difference: float
    """Mean ranks further apart than this differ at the 5% level (Nemenyi)."""
    pairs: pd.DataFrame
    """Miners x miners: Nemenyi's p-values."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """An experiment's miners, compared by one measure."""

    runs: pd.DataFrame
    """The runs, with the columns `contender` (the miner and what tells it from others of its name)
    and `score` (the measure, with the worst score in place of a failure)."""
    measure: str | None
    better: str
    rankings: Mapping[str, Ranking]
    """`untuned` has the miners without a grid. `tuned` adds the rest, tuned on other cases."""
    chosen: pd.DataFrame
    """The grid point that each tuned miner got for each case, and where it was chosen."""
    notes: Sequence[str]

    def to_frame(self) -> pd.DataFrame:
        """All rankings in one table."""
        parts = [
            ranking.table.reset_index().assign(
                ranking=name,
                measure=self.measure,
                cases=len(ranking.scores),
                friedman_p=ranking.friedman_p,
                p_against_best=ranking.pairs.iloc[0].to_numpy(),
            )
            for name, ranking in self.rankings.items()
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["miner"])
