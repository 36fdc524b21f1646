"""The runs of a plan, each with its data and its cache key."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from biquarry.harness.execution.journal import RUNS, Journal
from biquarry.harness.planning.keys import DataKeys, data_keys
from biquarry.harness.planning.plan import Configuration, Plan, PlannedDataset
from biquarry.io.folder import short_hash
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, PluginError
from biquarry.plugin.interfaces import SEES_SAMPLES


class RunInput:
    """The data of a dataset at one seed, and their cache keys.

    If the journal has the keys, the data are generated only when a step needs them. If loading
    fails, `fault` has the message, and only the runs on these data fail.
    """

    def __init__(self, dataset: PlannedDataset, seed: int, journal: Journal) -> None:
        self._load, self.fault = partial(dataset.load, seed), ""
        self.name = f"{dataset.name} {dataset.source and seed}"
        cache_key = dataset.source_key and short_hash([dataset.source_key, dataset.draw(seed)], 24)
        if cache_key and (known := journal.look_up(cache_key)):
            self.keys = DataKeys(*known)
            return
        try:
            self.keys = data_keys(self.data)
        except (InputError, PluginError) as fault:
            self.keys, self.fault = DataKeys("", "", "", ""), str(fault)
        if cache_key and not self.fault:
            journal.write(cache_key, self.keys)

    @cached_property
    def data(self) -> Dataset:
        return self._load()


@dataclass(frozen=True)
class Job:
    """One run: a configuration on a dataset with a seed."""

    dataset: PlannedDataset
    seed: int
    configuration: Configuration
    input: RunInput

    @property
    def content(self) -> tuple[str, Dataset]:
        """The key under which a worker may keep the data for later steps, and the data."""
        return f"{self.input.keys.whole} {self.input.name}", self.input.data

    @cached_property
    def draw(self) -> int:
        return self.dataset.draw(self.seed)

    @property
    def case(self) -> str:
        """What the runs that are not independent have in common: a draw, or a file's values."""
        return f"draw {self.draw}" if self.dataset.source else self.input.keys.values

    @cached_property
    def key(self) -> str:
        """The cache key of the mining step: a hash of all that its result depends on."""
        sees_samples = self.configuration.miner.requirements() & SEES_SAMPLES
        keys, entry = self.input.keys, self.dataset.entry
        data = keys.labelled if sees_samples or entry.adjust_for else keys.blind
        parts = [data, self.dataset.preparation_key, self.configuration.key, self.draw]
        return short_hash(parts, 16)

    @property
    def folder(self) -> str:
        """The result's folder. It contains no alias, which might not be safe in a path."""
        return f"{RUNS}/{self.configuration.miner.name}-{self.key}"


def jobs_of(plan: Plan, journal: Journal) -> Iterator[Job]:
    """Yield the plan's runs. A file is read once, and a source generates data once a seed."""
    for dataset in plan.datasets:
        run_input = None
        for seed in plan.seeds:
            if run_input is None or dataset.source:
                run_input = RunInput(dataset, seed, journal)
            yield from (Job(dataset, seed, each, run_input) for each in plan.configurations)
