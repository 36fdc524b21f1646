"""An experiment as a list of runs, with everything checked before any starts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from biquarry.api.read import read
from biquarry.harness.experiment import DatasetEntry, Experiment, MinerEntry
from biquarry.io.folder import short_hash
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable
from biquarry.model.run import Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Evaluator, Miner, Source
from biquarry.plugin.registry import registry


@dataclass(frozen=True)
class Input:
    """One dataset of the plan: a file, or a source at one point of its grid."""

    name: str
    entry: DatasetEntry
    source: Source | None

    def load(self, seed: int) -> Dataset:
        """The data. A source draws them anew for each seed."""
        if self.source is None:
            assert self.entry.path is not None
            return read(self.entry.path, **self.entry.reading)
        with blaming(self.source):
            return self.source.load(Run(seed))

    @property
    def spec(self) -> dict[str, Any]:
        """What tells this dataset from others, whatever it is called."""
        options = self.entry.model_dump(
            mode="json", exclude={"alias", "params", "grid"}, exclude_defaults=True
        )
        return options | {"params": self.source.params() if self.source else {}}


@dataclass(frozen=True)
class Contender:
    """One miner of the plan, at one point of its grid."""

    name: str
    miner: Miner
    given: Mapping[str, Any]


class Job(NamedTuple):
    """One run."""

    dataset: Input
    seed: int
    contender: Contender

    @property
    def folder(self) -> str:
        """Where its result goes. No id or alias of the user's becomes part of a path."""
        miner = self.contender.miner
        return f"runs/{miner.name}-{short_hash([self.dataset.spec, miner.params(), self.seed])}"


@dataclass(frozen=True)
class Plan:
    datasets: Sequence[Input]
    seeds: Sequence[int]
    contenders: Sequence[Contender]
    evaluators: Mapping[str, Evaluator]

    def jobs(self) -> Iterator[Job]:
        """The runs, with those on the same data together."""
        for dataset in self.datasets:
            for seed in self.seeds:
                yield from (Job(dataset, seed, contender) for contender in self.contenders)


def make_plan(experiment: Experiment, base: Path) -> Plan:
    """Build every plugin and read every file, so that no mistake shows only hours later."""
    create = registry().create
    evaluators: dict[str, Evaluator] = {}
    for entry in experiment.evaluators:
        name = entry.alias or entry.name
        if name in evaluators:
            raise InputError(f"Two evaluators are called {name!r}. Give one of them an alias.")
        evaluators[name] = create(Evaluator, entry.name, entry.params, base)
    plan = Plan(
        _named_apart([found for entry in experiment.datasets for found in _inputs(entry, base)]),
        experiment.seeds,
        [found for entry in experiment.miners for found in _contenders(entry, base)],
        evaluators,
    )
    if len({job.folder for job in plan.jobs()}) < sum(1 for _ in plan.jobs()):
        raise InputError("A dataset or a miner is listed twice with the same parameters.")
    _check_inputs(plan)
    return plan


def _inputs(entry: DatasetEntry, base: Path) -> Iterator[Input]:
    if entry.source is None:
        assert entry.path is not None
        yield Input(entry.alias or entry.path.name, entry, None)
        return
    for point in entry.points():
        source = registry().create(Source, entry.source, entry.params | point, base)
        shown = point if entry.alias else entry.params | point
        yield Input(with_params(entry.alias or entry.source, shown), entry, source)


def _contenders(entry: MinerEntry, base: Path) -> Iterator[Contender]:
    for point in entry.points():
        given = entry.params | point
        miner = registry().create(Miner, entry.name, given, base)
        yield Contender(entry.alias or entry.name, miner, given)


def with_params(name: str, params: Mapping[str, Any]) -> str:
    """A name for people: `planted(noise=0.25)`."""
    shown = ", ".join(f"{key}={value}" for key, value in params.items())
    return f"{name}({shown})" if shown else name


def _named_apart(datasets: list[Input]) -> list[Input]:
    seen: Counter[str] = Counter()
    named = []
    for dataset in datasets:
        seen[dataset.name] += 1
        suffix = f"#{seen[dataset.name]}" if seen[dataset.name] > 1 else ""
        named.append(replace(dataset, name=dataset.name + suffix))
    return named


def _check_inputs(plan: Plan) -> None:
    """An evaluator may miss some datasets, as gene sets fit one species, but not all."""
    unproven = dict(plan.evaluators)
    faults: dict[str, InputError] = {}
    for dataset in plan.datasets:
        if dataset.source and not unproven:
            continue
        data = dataset.load(plan.seeds[0])
        for name, evaluator in list(unproven.items()):
            try:
                with blaming(evaluator), suppress(NotApplicable):
                    evaluator.check(data)
                del unproven[name]
            except InputError as fault:
                faults.setdefault(name, fault)
    for name in unproven:
        raise InputError(f"evaluator {name!r}: {faults[name]}")
