"""An experiment as a list of runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from biquarry.api.read import read
from biquarry.harness.execution.journal import RUNS, Journal
from biquarry.harness.planning.experiment import DatasetEntry
from biquarry.harness.planning.keys import DataKeys, PluginKeys, data_keys
from biquarry.io.folder import short_hash
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, PluginError, suggestion
from biquarry.model.names import with_params
from biquarry.model.run import Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import SEES_SAMPLES, Evaluator, Miner, Source


@dataclass(frozen=True)
class Input:
    """One dataset of the plan: a file, or a source at one `point` of its grid."""

    name: str
    entry: DatasetEntry
    source: Source | None
    point: Mapping[str, Any]
    recipe: str = ""
    """For a pure source, the key that with a seed settles the data, so they need not be drawn."""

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
    """One miner of the plan, with the parameters `given`, at one `point` of its grid."""

    name: str
    miner: Miner
    given: Mapping[str, Any]
    point: Mapping[str, Any]
    key: str

    @property
    def label(self) -> str:
        return with_params(self.name, self.given)


class Draw:
    """A dataset at one seed. A source's `fault` is that seed's alone."""

    def __init__(self, dataset: Input, seed: int, journal: Journal) -> None:
        self._load, self.fault = partial(dataset.load, seed), ""
        self.name = f"{dataset.name} {dataset.source and seed}"
        recipe = dataset.recipe and short_hash([dataset.recipe, seed], 24)
        if recipe and (known := journal.look_up(recipe)):
            self.keys = DataKeys(*known)
            return
        try:
            self.keys = data_keys(self.data)
        except (InputError, PluginError) as fault:
            self.keys, self.fault = DataKeys("", "", ""), str(fault)
        if recipe and not self.fault:
            journal.write(recipe, self.keys)

    @cached_property
    def data(self) -> Dataset:
        return self._load()


@dataclass(frozen=True)
class Job:
    """One run."""

    dataset: Input
    seed: int
    contender: Contender
    draw: Draw

    @property
    def content(self) -> tuple[str, Dataset]:
        """The data, and a name under which a worker may keep them for later steps."""
        return f"{self.draw.keys.whole} {self.draw.name}", self.draw.data

    @cached_property
    def key(self) -> str:
        """All that the result depends on."""
        sees_samples = self.contender.miner.requirements() & SEES_SAMPLES
        keys, entry = self.draw.keys, self.dataset.entry
        data = keys.labelled if sees_samples else keys.blind
        parts = [data, entry.transform, entry.top_genes, self.contender.key, self.seed]
        return short_hash(parts, 16)

    @property
    def folder(self) -> str:
        """Where its result goes. No id or alias of the user's becomes part of a path."""
        return f"{RUNS}/{self.contender.miner.name}-{self.key}"


@dataclass(frozen=True)
class Plan:
    datasets: Sequence[Input]
    seeds: Sequence[int]
    contenders: Sequence[Contender]
    evaluators: Mapping[str, Evaluator]
    asked_measure: str | None

    def jobs(self, journal: Journal) -> Iterator[Job]:
        """The runs with their data. A file is read once, and a source drawn once for each seed."""
        for dataset in self.datasets:
            draw = None
            for seed in self.seeds:
                draw = draw if draw and not dataset.source else Draw(dataset, seed, journal)
                yield from (Job(dataset, seed, each, draw) for each in self.contenders)

    def run_names(self) -> list[str]:
        """A name for each row of the table, which stays when data or code are edited or moved."""
        return [
            short_hash([dataset.name, contender.label, seed])
            for dataset in self.datasets
            for seed in self.seeds
            for contender in self.contenders
        ]

    @property
    def n_runs(self) -> int:
        return len(self.datasets) * len(self.seeds) * len(self.contenders)

    @cached_property
    def evaluator_keys(self) -> dict[str, str]:
        key = PluginKeys()
        return {name: key(evaluator) for name, evaluator in self.evaluators.items()}

    @property
    def files(self) -> list[Path]:
        """The files that the miners' and evaluators' parameters name."""
        plugins = [*(each.miner for each in self.contenders), *self.evaluators.values()]
        return sorted({path for plugin in plugins for path in plugin.files()})

    @property
    def better(self) -> dict[str, str]:
        """Each measure's direction, by its column."""
        return {
            f"{name}.{measure}": declared.better
            for name, evaluator in self.evaluators.items()
            for measure, declared in evaluator.measures.items()
        }

    @property
    def rank_by(self) -> list[str]:
        """The measures that may rank the miners, in order of preference."""
        directed = [column for column, way in self.better.items() if way != "neither"]
        if self.asked_measure is None:
            return sorted(directed, key=lambda c: not self.evaluators[c.rpartition(".")[0]].judges)
        if self.asked_measure not in directed:
            raise InputError(f"rank_by: {suggestion(self.asked_measure, directed)}")
        return [self.asked_measure]
