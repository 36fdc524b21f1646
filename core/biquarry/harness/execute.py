"""Running an experiment's plan, one run after another in this process."""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api.evaluate import evaluate
from biquarry.api.mine import log, run_miner
from biquarry.api.progress import display_for
from biquarry.harness.experiment import read_experiment
from biquarry.harness.plan import Job, Plan, make_plan
from biquarry.io.export import write_tsv
from biquarry.io.folder import check_writable, publish, refuse_different
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable, PluginError
from biquarry.model.result import Result
from biquarry.model.run import Display, Run
from biquarry.plugin.interfaces import Evaluator
from biquarry.plugin.registry import plugin_files

MANIFEST, TABLE = "experiment.json", "runs.tsv"
COLUMNS = [
    *("dataset", "miner", "params", "seed", "status", "message"),
    *("seconds", "peak_mb", "n_patterns", "result"),
]
FAILED = ["timeout", "memory", "error"]


def run_experiment(
    experiment: str | PathLike[str],
    folder: str | PathLike[str],
    *,
    threads: int | None = None,
    overwrite: bool = False,
    progress: bool | Display = False,
) -> pd.DataFrame:
    """Run an experiment file, and write `runs.tsv` and a result for each run. One row a run.

    `attrs["better"]` of the table has each measure's direction.
    """
    path, folder = Path(experiment).resolve(), Path(folder)
    settings, run = read_experiment(path), Run(0, threads, display_for(progress))
    with plugin_files(*settings.plugins):
        plan = make_plan(settings, path.parent)
        results = [job.folder for job in plan.jobs()]
        earlier = check_writable(folder / MANIFEST, [TABLE])
        if earlier and not overwrite and not set(earlier["results"]) <= set(results):
            raise refuse_different(folder)
        if settings.limits.seconds or settings.limits.memory:
            log.warning(
                "The limits on seconds and memory are not enforced: all runs share this process."
            )
        rows, told = [], set[str]()
        with run.progress("Runs", len(results)) as advance:
            for job, data in _with_data(plan):
                tell = partial(_tell_once, told, job.dataset.name)
                rows.append(_run(job, data, plan.evaluators, folder, overwrite, run, tell))
                advance()
    runs = pd.DataFrame(rows)
    runs = runs.reindex(columns=[*COLUMNS, *runs.columns.difference(COLUMNS, sort=False)])
    runs["n_patterns"] = runs["n_patterns"].astype("Int64")
    publish(folder / MANIFEST, {"results": results}, {TABLE: partial(write_tsv, runs)}, True)
    runs.attrs["better"] = {
        f"{name}.{measure}": declared.better
        for name, evaluator in plan.evaluators.items()
        for measure, declared in evaluator.measures.items()
    }
    return runs


def _tell_once(told: set[str], dataset: str, level: int, note: str) -> None:
    if level >= logging.WARNING and (line := f"{dataset}: {note}") not in told:
        told.add(line)
        log.warning(line)


def _with_data(plan: Plan) -> Iterator[tuple[Job, Dataset]]:
    """Each run with its data. A file is read once, and a source drawn once for each seed."""
    for _, group in groupby(plan.jobs(), lambda j: (j.dataset.name, j.dataset.source and j.seed)):
        jobs = list(group)
        data = jobs[0].dataset.load(jobs[0].seed)
        yield from ((job, data) for job in jobs)


def _run(
    job: Job,
    data: Dataset,
    evaluators: Mapping[str, Evaluator],
    folder: Path,
    overwrite: bool,
    run: Run,
    tell: Callable[[int, str], None],
) -> dict[str, Any]:
    row = {
        "dataset": job.dataset.name,
        "miner": job.contender.name,
        "params": json.dumps(job.contender.given, ensure_ascii=False, default=str),
        "seed": job.seed,
    }
    entry = job.dataset.entry
    context: dict[str, Any] = {"seed": job.seed, "threads": run.threads, "progress": run.display}
    try:
        own = Run(job.seed, run.threads, run.display)
        result = run_miner(data, job.contender.miner, own, entry.transform, entry.top_genes, tell)
    except NotApplicable as reason:
        return row | {"status": "skipped", "message": str(reason)}
    except MemoryError:
        return row | {"status": "memory", "message": "The miner ran out of memory."}
    except (InputError, PluginError) as fault:
        return row | {"status": "error", "message": str(fault)}
    try:  # a refusal to overwrite ends the experiment, and leaves its table as it was
        result.save(folder / job.folder, overwrite=overwrite)
    except PluginError as fault:
        return row | {"status": "error", "message": str(fault)}
    status = "truncated" if result.truncated else "ok" if len(result.patterns) else "empty"
    return row | {
        "status": status,
        "seconds": result.provenance["seconds"],
        "peak_mb": _peak_mb(),
        "n_patterns": len(result.patterns),
        "result": job.folder,
        **_scores(result, data, evaluators, context),
    }


def _scores(
    result: Result, data: Dataset, evaluators: Mapping[str, Evaluator], context: dict[str, Any]
) -> dict[str, Any]:
    """The measures' columns, the message, and the status if an evaluator fails."""
    scores: dict[str, Any] = {}
    messages = [] if len(result.patterns) else result.provenance["notes"][-1:]
    for name, evaluator in evaluators.items():
        try:
            evaluation = evaluate(result, data, evaluator, **context)
        except InputError as fault:
            messages.append(f"{name} skipped: {fault}")
        except (PluginError, MemoryError) as fault:
            scores["status"] = "error"
            messages.append(str(fault) or f"{name} ran out of memory.")
        else:
            scores |= {f"{name}.{measure}": value for measure, value in evaluation.summary.items()}
            messages += [f"{name} skipped: {evaluation.skipped}"] if evaluation.skipped else []
    return scores | {"message": " ".join(messages)}


def _peak_mb() -> float:
    """The most memory that this process has held so far."""
    if sys.platform == "win32":
        return np.nan
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6, 1)
