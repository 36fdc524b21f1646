"""A fitted preparation: what its steps learnt, and applying them again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api import defaults, log
from biquarry.api.contracts import Learnt, checked_step
from biquarry.api.preparation.options import PreparationOptions
from biquarry.api.preparation.scale import are_unlike, extent_of, recognise, sampled
from biquarry.model.dataset import Dataset
from biquarry.model.design import design_digest, design_table
from biquarry.model.errors import InputError, examples
from biquarry.model.result import Result
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Transform
from biquarry.plugin.registry import registry


@dataclass(frozen=True, eq=False)
class Preparation:
    """Fitted steps. `record` is for people and JSON, and `fitted` has what each step learnt."""

    record: dict[str, Any]
    fitted: pd.DataFrame
    classes: Mapping[str, type]

    @property
    def options(self) -> PreparationOptions:
        """The options that fit the same preparation to other data."""
        record, steps = self.record, self.record["transform"]
        if not isinstance(steps, str):
            steps = [self._step(step["name"], step) for step in steps]
        elif steps == "auto" and "params" not in record:
            # Format 1 had other automatic steps than today's, so its own are named.
            steps = [name for name in record["steps"] if name != defaults.TOP_GENES]
        return PreparationOptions.of(
            transform=steps,
            top_genes=record["top_genes"],
            scale=record.get("requested_scale"),
            adjust_for=record.get("adjust_for"),
        )

    def uses_labels(self, data: Dataset) -> bool:
        """Whether the labels were among a step's parameters, and so may have shaped the values."""
        given = (v for params in self.record["params"].values() for v in params.values())
        return any(isinstance(value, list) and data.label in value for value in given)

    def replay(self, data: Dataset, digest: str) -> Dataset:
        """Prepare the very data that it was fitted to, whose hash is `digest`, or refuse them."""
        if data.digest != digest:
            raise InputError(
                "These are not the data that the result was mined from: the ids or the values "
                "differ. Give them as they were read. For new samples, use biquarry.project."
            )
        prepared = self.apply(data)
        design = self.record.get("design")
        if design and design["hash"] != design_digest((prepared.raw or data).design):
            raise InputError(
                f"The result was adjusted for {examples(self.record['adjust_for'])}, and the "
                "sample sheet no longer has the same values there. Give the original sheet."
            )
        return prepared

    def for_new_samples(self, data: Dataset) -> Dataset:
        """Prepare new samples, unless they are on another scale, where that would give nonsense."""
        if (extent := self.record.get("extent")) is not None:
            first, values = self.record["scale"], sampled(continuous_part(data))
            found = recognise(values)
            # Among mostly zeros, the extents of counts and of their logs are alike.
            is_mixed = found != "discrete values" and ("log" in first) != ("log" in found)
            is_mixed &= self.record.get("single_cells", False)
            if is_mixed or are_unlike((first, found), (extent, extent_of(values))):
                raise InputError(
                    f"The result was mined from {first}, and the new samples are {found}. "
                    "Give both on one scale."
                )
        if len(self.fitted.columns) and not data.genes.isin(self.fitted.index).any():
            raise InputError(
                f"The new samples have none of the genes, such as {examples(self.fitted.index, 3)}."
            )
        prepared = self.apply(data)
        if lacking := [n for n in self.record.get("adjust_for", []) if n not in prepared.design]:
            log.warning(f"The new samples have no {examples(lacking)} to be adjusted for.")
        return prepared

    def apply(self, data: Dataset) -> Dataset:
        """Prepare any samples of the same genes. No sample affects another."""
        if design := self.record.get("design"):
            names = [name for name in self.record["adjust_for"] if name in data.condition_info]
            table = design_table(data.condition_info[names], design["groupings"])
            data = replace(data, design=table) if names else data
        prepared = data
        if len(self.fitted.columns):
            known = data.genes.isin([*self.fitted.index, *data.categories])
            prepared = data if known.all() else data.take(known)
        for name in self.record["steps"]:
            step = self._step(name, self.record.get("params", {}).get(name, {}))
            prepared = applied(step, self._learnt(name), prepared)
        return replace(prepared, raw=data)

    def _step(self, name: str, params: Mapping[str, Any]) -> Transform:
        known: Any = self.classes.get(f"{Transform.kind}/{name}")
        found: type[Transform] = known or registry().find(Transform, name)
        return found.parse(params, f"transform {name!r}")

    def _learnt(self, name: str) -> Learnt:
        """The inverse of `as_columns`."""
        if name in self.fitted:
            return self.fitted[name]
        own = [column for column in self.fitted.columns if column.startswith(f"{name}:")]
        return self.fitted[own].rename(columns=lambda c: c[len(name) + 1 :]) if own else None


def preparation_of(result: Result) -> Preparation:
    """The preparation that a result's miner had."""
    return Preparation(result.provenance["preparation"], result.fitted, result.plugin_classes)


def as_columns(step: Transform, learnt: Learnt) -> dict[str, pd.Series]:
    """What a step learnt, as the column STEP or the columns STEP:NAME."""
    if isinstance(learnt, pd.DataFrame):
        return {f"{step.name}:{name}": column for name, column in learnt.items()}
    return {} if learnt is None else {step.name: learnt}


def continuous_part(data: Dataset) -> Dataset:
    """What a transform sees: the continuous genes and the design."""
    if data.categories:
        data = data.take(~data.genes.isin(list(data.categories)))
    return Dataset(
        None,
        data.genes,
        data.conditions,
        data.gene_info,
        ordered=data.ordered,
        design=data.design,
        matrix=data.matrix,
    )


def applied(step: Transform, learnt: Learnt, data: Dataset) -> Dataset:
    """The data after a step, or `data` itself if that does nothing. Categorical genes pass."""
    before = continuous_part(data)
    if not len(before.genes):
        return data
    with blaming(step):
        after = step.apply(before, None if learnt is None else learnt.reindex(before.genes))
    if checked_step(step, after, before) is before:
        return data
    if len(added := after.gene_info.columns.difference(before.gene_info.columns)):
        data = replace(data, gene_info=data.gene_info.join(after.gene_info[added]))
    if not data.categories:
        return replace(
            data, matrix=after.matrix, genes=after.genes, conditions=after.conditions, origin={}
        )
    is_kept = data.genes.isin([*after.genes, *data.categories])
    kept = data.take(is_kept, data.conditions.get_indexer(after.conditions))
    values = np.array(kept.values)
    values[kept.genes.get_indexer(after.genes)] = after.values
    return kept.with_values(values)
