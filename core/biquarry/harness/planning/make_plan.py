"""From an experiment's settings to its plan, with everything checked before any run starts."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from biquarry.api import defaults
from biquarry.harness.planning.experiment import DatasetEntry, Experiment, MinerEntry
from biquarry.harness.planning.keys import PluginKeys
from biquarry.harness.planning.plan import Configuration, Plan, PlannedDataset
from biquarry.io.folder import short_hash
from biquarry.model.errors import InputError, NotApplicable
from biquarry.model.names import with_params
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Evaluator, Miner, Source, Transform
from biquarry.plugin.registry import registry


def make_plan(experiment: Experiment) -> Plan:
    """Build every plugin and read every file, so that mistakes show before the first run."""
    base, evaluators = experiment.base, dict[str, Evaluator]()
    for entry in experiment.evaluators:
        name = entry.alias or entry.name
        if name in evaluators:
            raise InputError(f"Two evaluators are called {name!r}. Give one of them an alias.")
        evaluators[name] = registry().create(Evaluator, entry.name, entry.params, base)
    key = PluginKeys()
    datasets = [found for entry in experiment.datasets for found in _datasets(entry, base, key)]
    if first := next((dataset for dataset in datasets if dataset.source), None):
        datasets = [replace(d, is_first_source=_same_data(d, first)) for d in datasets]
    configurations = [
        found for entry in experiment.miners for found in _configurations(entry, base, key)
    ]
    # A grid point may equal a miner that is listed without a grid. That is not a duplicate.
    miners = [(each.key, bool(each.point)) for each in configurations]
    for listed in (
        [short_hash(d.spec) for d in datasets],
        miners,
        [c.label for c in configurations],
    ):
        if len(set(listed)) < len(listed):
            raise InputError("A dataset or a miner is listed twice with the same parameters.")
    plan = Plan(
        _with_unique_names(datasets),
        experiment.seeds,
        configurations,
        evaluators,
        experiment.rank_by,
    )
    _ = plan.rank_by  # This raises an InputError if the measure is unknown.
    _ = plan.evaluator_keys, plan.evaluator_codes  # The code is hashed before any run starts.
    _check_inputs(plan)
    return plan


def _datasets(entry: DatasetEntry, base: Path, key: PluginKeys) -> Iterator[PlannedDataset]:
    preparation = entry.as_json(base), _preparation_key(entry, base, key)
    if entry.source is None:
        assert entry.path is not None
        yield PlannedDataset(entry.alias or entry.path.name, entry, None, {}, *preparation)
        return
    for point in entry.points():
        source = registry().create(Source, entry.source, entry.params | point, base)
        shown = point if entry.alias else entry.params | point
        yield PlannedDataset(
            with_params(entry.alias or entry.source, shown),
            entry,
            source,
            point,
            *preparation,
            key(source) if source.pure else "",
        )


def _same_data(one: PlannedDataset, other: PlannedDataset) -> bool:
    """Whether two datasets differ in their preparation at most."""
    return (one.entry.source, one.entry.params) == (other.entry.source, other.entry.params)


def _preparation_key(entry: DatasetEntry, base: Path, key: PluginKeys) -> str:
    """A hash of the options and of the steps' code. Any built-in step stands for them all."""
    steps = [*entry.named_steps(base), registry().create(Transform, defaults.CENTER, {})]
    options = entry.as_json(base) | {"transform": entry.is_automatic}
    return short_hash([options, [key(step) for step in steps]], 16)


def _configurations(entry: MinerEntry, base: Path, key: PluginKeys) -> Iterator[Configuration]:
    for point in entry.points():
        given = entry.params | point
        miner = registry().create(Miner, entry.name, given, base)
        yield Configuration(
            entry.alias or entry.name, miner, given, point, key(miner), key.code(miner)
        )


def _with_unique_names(datasets: list[PlannedDataset]) -> list[PlannedDataset]:
    """The datasets, with `#2`, `#3` and so on added to a name that has been used before."""
    seen: Counter[str] = Counter()
    named = []
    for dataset in datasets:
        seen[dataset.name] += 1
        suffix = f"#{seen[dataset.name]}" if seen[dataset.name] > 1 else ""
        named.append(replace(dataset, name=dataset.name + suffix))
    return named


def _check_inputs(plan: Plan) -> None:
    """Read every file, and refuse an evaluator whose own inputs fit none of the datasets.

    It need not fit all of them: gene sets, for example, belong to one species.
    """
    unchecked = dict(plan.evaluators)
    faults: dict[str, InputError] = {}
    for dataset in plan.datasets:
        if dataset.source and not unchecked:
            continue
        data = dataset.load(plan.seeds[0])
        for name, evaluator in list(unchecked.items()):
            try:
                with blaming(evaluator), suppress(NotApplicable):
                    evaluator.check(data)
                del unchecked[name]
            except InputError as fault:
                faults.setdefault(name, fault)
    for name in unchecked:
        raise InputError(f"evaluator {name!r}: {faults[name]}")
