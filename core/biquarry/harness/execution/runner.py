"""Doing one run: its steps are read from the journal if possible, or else sent to a worker."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from biquarry.api import log
from biquarry.harness.execution.jobs import Job
from biquarry.harness.execution.journal import Journal
from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.pool import Workers
from biquarry.harness.execution.steps import Mining, Scoring, Step
from biquarry.harness.planning.plan import Plan
from biquarry.io import store
from biquarry.io.folder import set_aside, short_hash
from biquarry.model.errors import InputError
from biquarry.model.runs import FAILED, SCORED

Row = dict[str, Any]


@dataclass
class Runner:
    """Turns jobs into rows of the table, and stores their results in the experiment's folder."""

    plan: Plan
    folder: Path
    journal: Journal
    _logged_warnings: set[str] = field(default_factory=set)
    _locks_by_key: WeakValueDictionary[str, Any] = field(default_factory=WeakValueDictionary)
    _lock: Lock = field(default_factory=Lock)

    def recalled(self, job: Job) -> Row | None:
        """The run's row, if nothing is left to do for it."""
        if job.input.fault:
            return self._row(job, Outcome("error", job.input.fault), {})
        if (mined := self._recall_mining(job)) is None:
            return None
        scores = {}
        for name, key in self._scorings(job, mined):
            if (outcome := self.journal.recall(key)) is None:
                return None
            scores[name] = outcome
        return self._row(job, mined, scores)

    def is_mined(self, job: Job) -> bool:
        return not job.input.fault and self._recall_mining(job) is not None

    def run(self, job: Job, workers: Workers) -> Row:
        """Do the run's missing steps, and return its row.

        Runs with the same cache key share a result folder, so one waits for the other.
        """
        with self._lock:
            key_lock = self._locks_by_key.setdefault(job.key, Lock())
        with key_lock:
            mined, scores = self._stored(job) or self._mine(job, workers), {}
            for name, key in self._scorings(job, mined):
                if (outcome := self.journal.recall(key)) is None:
                    assert mined.result
                    evaluator = self.plan.evaluators[name]
                    code = self.plan.evaluator_codes[name]
                    step = Scoring(evaluator.name, evaluator.params(), job.draw, mined.result, code)
                    outcome = _performed(step, job, workers)
                    self.journal.record(key, outcome)
                scores[name] = outcome
        return self._row(job, mined, scores)

    def _recall_mining(self, job: Job) -> Outcome | None:
        mined = self.journal.recall(job.key)
        if mined is None or mined.status not in SCORED:
            return mined
        folder = self.folder / job.folder
        try:
            if store.stored_size(folder) != mined.size:  # It may only have got an evaluation.
                store.read_packed(folder)
        except InputError:
            return None
        return mined

    def _stored(self, job: Job) -> Outcome | None:
        """The recorded outcome with its result, or None if the run must be mined (again)."""
        mined = self._recall_mining(job)
        if mined is None or mined.status not in SCORED:
            return mined
        try:
            return replace(mined, result=store.read_packed(self.folder / job.folder))
        except InputError:
            return None

    def _mine(self, job: Job, workers: Workers) -> Outcome:
        miner, code = job.configuration.miner, job.configuration.code
        step = Mining(miner.name, miner.params(), job.draw, job.dataset.preparing, code)
        mined = _performed(step, job, workers)
        if mined.result:
            packed = replace(mined.result, record={**mined.result.record, "seconds": mined.seconds})
            folder = self.folder / job.folder
            try:
                store.write_packed(packed, folder, overwrite=True)
            except InputError:  # A file of the earlier result is damaged, or has been edited.
                log.warning(
                    f"{folder} is not as it was written: it is now {set_aside(folder).name}."
                )
                store.write_packed(packed, folder, overwrite=True)
            # Mining again may give other patterns, so scores are cached by a hash of the result.
            mined = replace(mined, stamp=packed.stamp, size=store.stored_size(folder))
        self.journal.record(job.key, mined)
        return mined

    def _scorings(self, job: Job, mined: Outcome) -> Iterator[tuple[str, str]]:
        """Yield each evaluator's name and the cache key of its step, if there is a result."""
        if mined.status in SCORED:
            for name, key in self.plan.evaluator_keys.items():
                yield name, short_hash([job.key, mined.stamp, job.input.keys, key], 24)

    def _row(self, job: Job, mined: Outcome, scores: dict[str, Outcome]) -> Row:
        for line in (f"{job.dataset.name}: {warning}" for warning in mined.warnings):
            if line not in self._logged_warnings:
                self._logged_warnings.add(line)
                log.warning(line)
        statuses = [s.status for s in scores.values() if s.status in FAILED]
        messages = [mined.message] + [
            f"{name} {'skipped' if s.status == 'skipped' else 'failed'}: {s.message}"
            for name, s in scores.items()
            if s.message
        ]
        return {
            "dataset": job.dataset.name,
            "miner": job.configuration.name,
            "params": _json(job.configuration.given),
            "seed": job.seed,
            "status": statuses[0] if statuses else mined.status,
            "message": " ".join(filter(None, messages)),
            "seconds": mined.seconds,
            "peak_mb": mined.peak_mb,
            "n_patterns": mined.values.get("n_patterns"),
            "result": job.folder if mined.status in SCORED else "",
            "miner_grid": _json(job.configuration.point),
            "dataset_grid": _json(job.dataset.point),
            "data_hash": job.input.keys.whole,
            "draw": job.draw if job.dataset.source else None,
            "case": job.case,
            "split": job.dataset.entry.split,
        } | {f"{name}.{m}": value for name, s in scores.items() for m, value in s.values.items()}


def _performed(step: Step, job: Job, workers: Workers) -> Outcome:
    """A step's outcome, unless the worker's code is not that under which it would be cached."""
    outcome = workers.perform(step, *job.content)
    if outcome.code != step.code and (outcome.code or outcome.status not in FAILED):
        raise InputError(
            f"A worker has other code for {step.name!r} than this process, so its results are "
            "refused. Install the same biquarry and plugins on every worker. If you have just "
            "edited the code, run again."
        )
    return outcome


def _json(params: Any) -> str:
    return json.dumps(params, ensure_ascii=False, default=str)
