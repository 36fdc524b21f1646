"""The plan of an experiment: its datasets, seeds, miners and evaluators, with grids expanded."""

import json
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

    is_first_source: bool = False

    def draw(self, seed: int) -> int:
        """The seed of the source and of the runs, for one of the experiment's seeds.

        With the same seed, two settings of a source would share their truth and their background,
        and would not be independent cases. So only a first source without a grid keeps the seed,
        and data for tuning are drawn apart.
        """
        is_tuning = self.entry.split == "tuning"
        if self.source is None or (self.is_first_source and not self.point and not is_tuning):
            return seed
        settings = self.entry.params | dict(self.point)
        given = [self.entry.source, settings, seed, *["tuning"] * is_tuning]
        return int(short_hash(json.dumps(given, sort_keys=True, default=str), 7), 16)

    def load(self, seed: int) -> Dataset:
        """Read the file, or let the source generate data for this seed."""
        if self.source is None:
            assert self.entry.path is not None
            return read(self.entry.path, **self.entry.reading)
        with blaming(self.source):
            return self.source.load(Run(self.draw(seed)))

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
    grid, `key` is the miner's cache key, and `code` the hash of its code.
    """

    name: str
    miner: Miner
    given: Mapping[str, Any]
    point: Mapping[str, Any]
    key: str
    code: str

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
    asked_measure: str | list[str] | None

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

    @cached_property
    def evaluator_codes(self) -> dict[str, str]:
        key = PluginKeys()
        return {name: key.code(evaluator) for name, evaluator in self.evaluators.items()}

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
    def rank_by(self) -> Sequence[str | list[str]]:
        """The measures that may rank the miners, in order of preference."""
        directed = [column for column, way in self.better.items() if way != "neither"]
        if self.asked_measure is None:
            return sorted(directed, key=lambda c: not self.evaluators[c.rpartition(".")[0]].judges)
        asked, known = self.asked_measure, [*directed, "seconds", "peak_mb"]
        for name in [asked] if isinstance(asked, str) else asked:
            if name not in known:
                raise InputError(f"rank_by: {suggestion(name, known)}")
        return [asked]
