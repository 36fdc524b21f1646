"""The table of an experiment's runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

COLUMNS = [
    *("dataset", "miner", "params", "seed", "status", "message", "seconds", "peak_mb"),
    *("n_patterns", "result", "miner_grid", "dataset_grid", "data_hash"),
]
DESIGN = ["draw", "case", "split"]  # Tables of format 1 lack these columns.
SCORED = ("ok", "empty", "truncated")  # A run with such a status has a result to evaluate.
FAILED = ("timeout", "memory", "error")


def runs_table(
    rows: Sequence[Mapping[str, Any]], better: Mapping[str, str], rank_by: Sequence[str | list[str]]
) -> pd.DataFrame:
    """Build the table, with the standard columns first and then the measures.

    `attrs["better"]` has each measure's direction. `attrs["rank_by"]` is the first entry of
    `rank_by` that is a list of measures, or a measure for which some run has a value.
    """
    runs = pd.DataFrame(rows)
    measures = [*(name for name in better if name in runs), *runs.columns]
    runs = runs[list(dict.fromkeys([*COLUMNS, *filter(runs.__contains__, DESIGN), *measures]))]
    runs = runs.astype({"n_patterns": "Int64", "seconds": float, "peak_mb": float})
    if "draw" in runs:
        runs["draw"] = runs["draw"].astype("Int64")
    in_use = (n for n in rank_by if isinstance(n, list) or (n in runs and runs[n].notna().any()))
    runs.attrs = {"better": dict(better), "rank_by": next(in_use, None)}
    return runs
