"""The plan of an experiment: its datasets, seeds, miners and evaluators, with grids expanded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from biquarry.api.preparation import PreparationOptions
from biquarry.api.read import read
from biquarry.harness.planning.experiment import DatasetEntry
from biquarry.harness.planning.keys import PluginKeys
from biquarry.io.folder import short_hash
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, suggestion
from biquarry.model.names import with_params
from biquarry.model.run import Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Evaluator, Miner, Source


@dataclass(frozen=True)
class PlannedDataset:
    """One dataset of the plan: a file, or a source at one `point` of its grid."""

    name: str
    entry: DatasetEntry
    source: Source | None
    point: Mapping[str, Any]
    preparing: Mapping[str, Any]
    """The options of the preparation, in JSON's types."""
    preparation_key: str
    source_key: str = ""
    """The source's cache key, if its parameters and a seed fully determine the data."""

    def load(self, seed: int) -> Dataset:
        """Read the file, or let the source generate data with this seed."""
        if self.source is None:
            assert self.entry.path is not None
            return read(self.entry.path, **self.entry.reading)
        with blaming(self.source):
            return self.source.load(Run(seed))

    @property
    def spec(self) -> dict[str, Any]:
        """The settings that define this dataset, without its alias."""
        options = self.entry.model_dump(
            mode="json", exclude={"alias", "params", "grid"}, exclude_defaults=True
        )
        return options | {"params": self.source.params() if self.source else {}}


@dataclass(frozen=True)
class Configuration:
    """A miner with one set of parameters.

    `given` has the parameters that the experiment sets, `point` has those that come from the
    grid, and `key` is the miner's cache key.
    """

    name: str
    miner: Miner
    given: Mapping[str, Any]
    point: Mapping[str, Any]
    key: str

    @property
    def label(self) -> str:
        return with_params(self.name, self.given)


@dataclass(frozen=True)
class Plan:
    """Every configuration runs on every dataset with every seed. `asked_measure` is `rank_by`."""

    datasets: Sequence[PlannedDataset]
    seeds: Sequence[int]
    configurations: Sequence[Configuration]
    evaluators: Mapping[str, Evaluator]
    asked_measure: str | None

    def run_names(self) -> list[str]:
        """An id for each row of the table. It stays the same when data or code are edited."""
        return [
            short_hash([dataset.name, configuration.label, seed])
            for dataset in self.datasets
            for seed in self.seeds
            for configuration in self.configurations
        ]

    @property
    def n_runs(self) -> int:
        return len(self.datasets) * len(self.seeds) * len(self.configurations)

    @cached_property
    def evaluator_keys(self) -> dict[str, str]:
        key = PluginKeys()
        return {name: key(evaluator) for name, evaluator in self.evaluators.items()}

    @property
    def files(self) -> list[Path]:
        """The files that the plugins' parameters name."""
        plugins = [*(each.miner for each in self.configurations), *self.evaluators.values()]
        steps = [s for d in self.datasets for s in PreparationOptions(**d.preparing).named_steps()]
        return sorted({path for plugin in [*plugins, *steps] for path in plugin.files()})

    @property
    def better(self) -> dict[str, str]:
        """For the column of each measure, whether `higher`, `lower` or `neither` is better."""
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
