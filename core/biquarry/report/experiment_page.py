"""The HTML report of an experiment."""

import json
import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from biquarry.io import store
from biquarry.io.folder import REPORT
from biquarry.model.comparison import Comparison
from biquarry.model.errors import InputError, examples
from biquarry.model.runs import FAILED
from biquarry.plugin.registry import registry
from biquarry.report.experiment_plots import detail_figures, ranking_figures
from biquarry.report.html import MOST_ROWS, drawn, packed, render
from biquarry.report.methods_paragraph import in_words

_MOST_LISTED, _PATTERNS_EACH = 200, 10  # runs whose first patterns are on the page
_LARGEST_LISTED = 20_000_000  # bytes of a stored result


def experiment_page(comparison: Comparison, folder: Path) -> str:
    runs = comparison.runs.reset_index(drop=True)
    columns = ["dataset", "configuration", "seed", "status", "n_patterns", "seconds", "peak_mb"]
    names = {"configuration": "miner", "n_patterns": "patterns", "peak_mb": "peak MB"}
    columns += [name for name in comparison.measures if name not in columns]
    unscored = runs[runs["status"].isin([*FAILED, "skipped"])]
    unscored = unscored.sort_values("status", key=lambda s: s == "skipped", kind="stable")
    causes = unscored.groupby(["dataset", "configuration", "status", "message"], sort=False)["seed"]
    troubles = causes.agg(lambda seeds: ", ".join(map(str, seeds))).rename("seeds").reset_index()
    chosen, shown = comparison.chosen, runs[:MOST_ROWS]
    meanings = _meanings(runs)
    return render(
        "experiment.html",
        title=f"Experiment: {folder.resolve().name}",
        comparison=comparison,
        meanings=meanings,
        counts=runs[["configuration", "dataset", "seed"]].nunique(),
        statuses=runs["status"].value_counts(),
        rankings=[
            (name, ranking, [*drawn(ranking_figures(comparison, name))])
            for name, ranking in comparison.rankings.items()
        ],
        chosen=chosen.value_counts(["miner", "chosen", "chosen on"]).reset_index(name="cases")
        if len(chosen)
        else None,
        figures=[*drawn(detail_figures(comparison))]
        if comparison.measure and runs["case"].notna().any()
        else [],
        troubles=troubles.rename(columns=names),
        n_runs=len(runs),
        content={
            "columns": [{"name": names.get(c, c), **packed(shown[c])} for c in columns],
            "measures": [
                {"name": m, "meaning": t, **packed(shown[m])} for m, t in meanings.items()
            ],
            "runs": [
                _run(run, folder, number < _MOST_LISTED)
                for number, run in enumerate(shown.to_dict("records"))
            ],
        },
    )


def _meanings(runs: pd.DataFrame) -> dict[str, str]:
    """What each measure among the columns means, if its evaluator is installed."""
    known = {
        f"{name}.{key}": measure.meaning
        for name, evaluator in registry().classes["evaluator"].items()
        for key, measure in getattr(evaluator, "measures", {}).items()
    }
    return {name: known.get(name, "") for name in runs.columns if "." in name}


def _run(run: dict[Any, Any], folder: Path, is_listed: bool) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "message": run["message"],
        "params": in_words(json.loads(run["params"])),
    }
    if isinstance(stored := run.get("result"), str) and (folder / stored).is_dir():
        shown["command"] = f"biquarry report {shlex.quote(stored)}"
        shown["page"] = f"{stored}/{REPORT}"
        shown["hasPage"] = (folder / shown["page"]).exists()
        shown["patterns"] = _first_patterns(folder / stored) if is_listed else []
    return shown


def _first_patterns(folder: Path) -> list[list[Any]]:
    try:
        if store.stored_size(folder) > _LARGEST_LISTED:
            return []
        patterns = store.unpack(store.read_packed(folder)).patterns[:_PATTERNS_EACH]
    except InputError:  # a damaged run is redone the next time
        return []
    return [
        [number, len(pattern.genes), len(pattern.conditions), examples(pattern.genes, 6)]
        for number, pattern in enumerate(patterns)
    ]
