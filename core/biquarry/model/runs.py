"""The table of an experiment's runs."""

from collections.abc import Mapping, Sequence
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
