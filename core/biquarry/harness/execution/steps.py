"""The two steps of a run, as they are sent to a worker and done there."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from biquarry.api.evaluate import evaluate
from biquarry.api.mine import run_miner
from biquarry.api.preparation import PreparationOptions
from biquarry.harness.execution.outcome import Outcome
from biquarry.io import store
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.run import Run
from biquarry.plugin.base import plugins_in
from biquarry.plugin.interfaces import Evaluator, Miner
from biquarry.plugin.registry import registry


@dataclass(frozen=True)
class Mining:
    """Prepares and mines the data. The miner is sent as a name and parameters, not pickled."""

    name: str
    params: Mapping[str, Any]
    seed: int
    preparing: Mapping[str, Any]
    code: str
    """The hash of the client's code, which the worker's must equal."""

    def plugin(self) -> Miner:
        return registry().create(Miner, self.name, self.params)

    def __call__(self, data: Dataset, threads: int, clock: Callable[[], float]) -> Outcome:
        miner = self.plugin()
        notes = list[tuple[int, str]]()
        run, options = Run(self.seed, threads), PreparationOptions.of(**self.preparing)
        for part in plugins_in(miner):
            for module in part.slow_imports:
                import_module(module)
        loaded = clock()
        result = run_miner(data, miner, run, options, lambda *note: notes.append(note))
        found = len(result.patterns)
        return Outcome(
            "truncated" if result.truncated else "ok" if found else "empty",
            result.why_empty,
            {"n_patterns": found},
            clock() - loaded,
            warnings=[*data.notes, *(note for level, note in notes if level >= logging.WARNING)],
            result=store.pack(result),
        )


@dataclass(frozen=True)
class Scoring:
    """Evaluates a result in its stored form, so that cached and new results score alike."""

    name: str
    params: Mapping[str, Any]
    seed: int
    result: store.Packed
    code: str

    def plugin(self) -> Evaluator:
        return registry().create(Evaluator, self.name, self.params)

    def __call__(self, data: Dataset, threads: int, clock: Callable[[], float]) -> Outcome:
        evaluator = self.plugin()
        result = store.unpack(self.result)
        try:
            evaluation = evaluate(result, data, evaluator, seed=self.seed, threads=threads)
        except InputError as fault:  # The gene sets may be of another species, for example.
            return Outcome("skipped", str(fault))
        status = "skipped" if evaluation.skipped else "ok"
        return Outcome(status, evaluation.skipped or "", evaluation.summary, clock())


Step = Mining | Scoring
