"""The table of an experiment's runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

COLUMNS = [
    *("dataset", "miner", "params", "seed", "status", "message", "seconds", "peak_mb"),
    *("n_patterns", "result", "miner_grid", "dataset_grid", "data_hash"),
]
SCORED = ("ok", "empty", "truncated")  # A run with such a status has a result to evaluate.
FAILED = ("timeout", "memory", "error")


def runs_table(
    rows: Sequence[Mapping[str, Any]], better: Mapping[str, str], rank_by: Sequence[str]
) -> pd.DataFrame:
    """Build the table, with the standard columns first and then the measures.

    `attrs["better"]` has each measure's direction, and `attrs["rank_by"]` is the first measure of
    `rank_by` for which some run has a value.
    """
    runs = pd.DataFrame(rows)
    measures = [*(name for name in better if name in runs), *runs.columns]
    runs = runs[list(dict.fromkeys([*COLUMNS, *measures]))]
    runs = runs.astype({"n_patterns": "Int64", "seconds": float, "peak_mb": float})
    in_use = (name for name in rank_by if name in runs and runs[name].notna().any())
    runs.attrs = {"better": dict(better), "rank_by": next(in_use, None)}
    return runs
