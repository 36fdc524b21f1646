"""Evaluations beside their result: as text for people, and as JSON and Parquet for the report."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from biquarry.io.export import write_tsv
from biquarry.io.folder import Writers, is_ours, short_hash
from biquarry.model.evaluation import Evaluation

PREFIX = "evaluation."


def evaluation_files(evaluation: Evaluation, seed: int) -> Writers:
    """Different evaluations get different names, so that none replaces another."""
    if evaluation.skipped:
        return {}
    stem = f"{evaluation.evaluator}-{short_hash([evaluation.params, seed, evaluation.summary], 6)}"
    frames = {"patterns": evaluation.per_pattern, **evaluation.tables}
    frames = {name: frame for name, frame in frames.items() if len(frame.columns)}
    summary = pd.Series(evaluation.summary, name="value", dtype=float).rename_axis("measure")
    record = {
        "evaluator": evaluation.evaluator,
        "params": evaluation.params,
        "seed": seed,
        "summary": {m: v if math.isfinite(v) else str(v) for m, v in evaluation.summary.items()},
        "better": evaluation.better,
        "tables": list(frames),
        "notes": list(evaluation.notes),
    }
    shown = {"summary": summary.to_frame(), **frames}
    return {
        **{f"{stem}.{name}.tsv": partial(write_tsv, frame) for name, frame in shown.items()},
        **{f"{PREFIX}{stem}.{name}.parquet": frame.to_parquet for name, frame in frames.items()},
        f"{PREFIX}{stem}.json": partial(Path.write_text, data=json.dumps(record, indent=2)),
    }


def read_evaluations(folder: Path, manifest: Mapping[str, Any]) -> Iterator[Evaluation]:
    """The evaluations whose files are still as they were written, oldest first."""
    for name in manifest["files"]:
        path = folder.absolute() / Path(name).name
        if name.startswith(PREFIX) and name.endswith(".json") and is_ours(path, manifest):
            record = json.loads(path.read_bytes())
            paths = {table: path.with_suffix(f".{table}.parquet") for table in record["tables"]}
            if all(is_ours(table, manifest) for table in paths.values()):
                tables = {table: pd.read_parquet(file) for table, file in paths.items()}
                yield Evaluation(
                    {measure: float(value) for measure, value in record["summary"].items()},
                    tables.pop("patterns", pd.DataFrame()),
                    tables,
                    record["better"],
                    evaluator=record["evaluator"],
                    params=record["params"],
                    notes=record.get("notes", ()),
                )
