"""Choosing the steps, fitting them to data, and applying them again."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api.preparation.scale import Scale, are_unlike, extent_of, recognise
from biquarry.api.preparation.steps import STEPS, Step, most_variable
from biquarry.model.arrays import Floats
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable, examples, suggestion
from biquarry.model.result import Result
from biquarry.plugin.interfaces import Needs

TOP_GENES = "top-genes"
_ALIASES = {"centre": ["center"], "zscore": ["center", "scale"], "none": []}


@dataclass(frozen=True, eq=False)
class Preparation:
    """Fitted steps. `record` is for people and JSON; `fitted` has a column for each step."""

    record: dict[str, Any]
    fitted: pd.DataFrame

    def apply(self, data: Dataset) -> Dataset:
        """Prepare any samples of the same genes. No sample affects another."""
        if not len(self.fitted.columns):
            return replace(data, raw=data)
        known = data.genes.isin([*self.fitted.index, *data.categories])
        prepared = data if known.all() else data.take(known)
        for name in self.fitted.columns:
            step = most_variable(0) if name == TOP_GENES else STEPS[name]
            prepared = _applied(step, self.fitted[name], prepared)
        return replace(prepared, raw=data)

    def check(self, new: Dataset) -> None:
        """Refuse new samples on another scale, which these steps would turn into nonsense."""
        if (extent := self.record.get("extent")) is None:
            return
        first, values = self.record["scale"], _continuous(new)
        if are_unlike((first, found := recognise(values)), (extent, extent_of(values))):
            raise InputError(
                f"The result was mined from {first}, and the new samples are {found}. "
                "Give both on one scale."
            )


def preparation_of(result: Result) -> Preparation:
    """The preparation that a result's miner had."""
    return Preparation(result.provenance["preparation"], result.fitted)


def check_transform(transform: str, top_genes: int | None = None) -> list[str]:
    """The steps that `transform` names, with commas between them. auto names none."""
    if top_genes is not None and top_genes < 1:
        raise InputError(f"top_genes must be 1 or more, not {top_genes}.")
    if transform == "auto":
        return []
    words = [word.strip() for word in str(transform).split(",")]
    names = [name for word in words for name in _ALIASES.get(word, [word])]
    for name in names:
        if name not in STEPS or names.count(name) > 1:
            choices = suggestion(name, [*STEPS, *_ALIASES, "auto"])
            raise InputError(f"The transform has an unknown or repeated step {name!r}. {choices}")
    return names


def fit(
    data: Dataset, needs: Needs, transform: str = "auto", top_genes: int | None = None
) -> tuple[Dataset, Preparation]:
    """The data prepared for a miner with these needs, and the preparation that did it."""
    _check_needs(data, needs)
    top_genes = None if top_genes is None else int(top_genes)
    names, scale, extent = check_transform(transform, top_genes), None, None
    if transform != "none":
        scale, extent = recognise(_continuous(data)), extent_of(_continuous(data))
    if scale and transform == "auto":
        names = _automatic(scale, _continuous(data), needs)
    if top_genes:  # on the final scale, but before all variances are made equal
        names.insert(names.index("scale") if "scale" in names else len(names), TOP_GENES)
    if Needs.COMPLETE in needs and "impute" not in names and np.isnan(data.values).any():
        names.append("impute")
    prepared, fitted, done = data, {}, []
    for name in names:
        step = most_variable(top_genes or 0) if name == TOP_GENES else STEPS[name]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all-missing genes
            learnt = step.learn(_continuous(prepared))
        if step.apply is None and not learnt.any() and name != "drop-constant":
            raise InputError(
                f"Preparation would drop every gene, as {step.done}. Try --transform none."
            )
        if step.apply or not learnt.all():
            fitted[name] = pd.Series(learnt, prepared.genes.drop(list(data.categories)))
            prepared = _applied(step, fitted[name], prepared)
            done.append(step.done if step.apply else f"dropped {np.sum(learnt == 0):,} {step.done}")
    found = f"Recognised {scale}" if transform == "auto" else "As asked"
    summary = f"{found}: {', '.join(done) or 'left the values as they are'}."
    record = {"transform": transform, "top_genes": top_genes, "scale": scale, "extent": extent}
    return prepared, Preparation(
        record | {"steps": list(fitted), "summary": summary}, pd.DataFrame(fitted)
    )


def _automatic(scale: Scale, values: Floats, needs: Needs) -> list[str]:
    if scale == "discrete values":
        return []
    names = []
    if scale == "counts":
        names = ["drop-unread", "library-size", "log2p4"]
    elif scale == "intensities":
        names = ["asinh" if (values <= 0).any() else "log2"]
    if Needs.CENTRED in needs:
        # A constant gene would be coherent everywhere, or differ from zero by rounding alone.
        names.insert(0, "drop-constant")
        if scale != "log ratios":
            names.append("center")
    return names


def _check_needs(data: Dataset, needs: Needs) -> None:
    if data.categories and Needs.MIXED not in needs:
        raise NotApplicable(f"The miner takes no categorical genes: {examples(data.categories)}.")
    if Needs.LABELS in needs and data.labels.nunique() < 2:
        raise NotApplicable(f"The miner needs two or more classes, and {data.label!r} has fewer.")
    if Needs.ORDERED in needs and not data.ordered:
        raise NotApplicable(
            "The miner needs conditions in order. Give --order-by with a column of the sample "
            "sheet, or --order-by file if the file has them in order."
        )


def _continuous(data: Dataset) -> Floats:
    return data.values[~data.genes.isin(list(data.categories))] if data.categories else data.values


def _applied(step: Step, learnt: pd.Series, data: Dataset) -> Dataset:
    """One step on the continuous genes. Categorical ones pass through."""
    continuous = ~data.genes.isin(list(data.categories))
    per_gene = learnt.reindex(data.genes).to_numpy(float)
    if step.apply is None:
        return data.take(~continuous | (per_gene == 1))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty samples
        changed = step.apply(_continuous(data), per_gene[continuous])
    if not data.categories:
        return data.with_values(changed)
    values = data.values.copy()
    values[continuous] = changed
    return data.with_values(values)
