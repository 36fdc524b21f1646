"""Choosing the steps of a preparation, and fitting them to data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.api.contracts import checked_learning
from biquarry.api.preparation.fitted import Preparation, applied, as_columns, continuous_part
from biquarry.api.preparation.options import PreparationOptions
from biquarry.api.preparation.sample_checks import confounding, doubtful_samples
from biquarry.api.preparation.scale import (
    SCALES,
    Scale,
    are_single_cells,
    extent_of,
    recognise,
    sampled,
    zeros_are_gaps,
)
from biquarry.model.dataset import Dataset
from biquarry.model.dense import Dense
from biquarry.model.design import design_digest, design_table, is_grouping
from biquarry.model.errors import InputError, NotApplicable, examples
from biquarry.model.sparse import Sparse
from biquarry.model.storage import MAX_DENSE_ENTRIES
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Needs, Transform
from biquarry.plugin.registry import registry

COMMON_NEEDS = Needs.CENTRED | Needs.SPARSE | Needs.MIXED
"""The needs for which data are prepared where all miners are to be judged on the same values."""
_LEAST_DEPTH = 0.005  # of the median library: a failed one, whose few reads say nothing
# Log ratios come normalised, and keep their zero unless their levels differ by this share of a
# typical gene's spread. Published two-colour compendia reach 0.3.
_RATIO_LEVELS = 0.35
_SIZES = 1e-100, 1e100  # whose squares can still be summed
_RANGE = 1e15  # the largest over a typical value, since kernels square them in single precision


def fit(data: Dataset, needs: Needs, options: PreparationOptions) -> tuple[Dataset, Preparation]:
    """The data prepared for a plugin with these needs, and the preparation that did it."""
    _check_needs(data, needs)
    _check_sizes(data)
    if len(data.conditions) == 1 and options.is_automatic and "path" in data.origin:
        raise NotApplicable(
            f"It quantifies one sample, {data.conditions[0]!r}. Give the folder that holds all "
            "samples' files, or name all the files."
        )
    raw = data = _with_design(data, options.adjust_for)
    # A matrix that is too large to be dense stays sparse until its genes have been chosen.
    is_large = len(data.genes) * len(data.conditions) > MAX_DENSE_ENTRIES
    may_be_sparse = Needs.SPARSE in needs or (is_large and bool(options.top_genes))
    if data.is_sparse and not may_be_sparse:
        data = replace(data, matrix=Dense(data.values))
    notes = [*confounding(data)] if _adjusts(needs, options) else []
    scale, extent = None, None
    if options.is_automatic or options.named_steps():
        values = sampled(continuous_part(data))
        scale, extent = SCALES.get(options.scale) or recognise(values), extent_of(values)
    raw = replace(raw, scale=scale or _scale_for(needs, data, options))

    could_be_cells = options.is_automatic and are_single_cells(raw, scale)
    are_cells = may_be_sparse and could_be_cells
    if are_cells and not data.is_sparse:
        data = replace(data, matrix=Sparse.of(data.values))
    elif data.is_sparse and options.is_automatic and not are_cells and scale != "discrete values":
        data = replace(data, matrix=Dense(data.values))  # so that storage changes no result

    taken, columns, phrases = list[Transform](), dict[str, pd.Series](), list[str]()
    for step in _steps(data, needs, scale, options, are_cells):
        before = continuous_part(data)
        with blaming(step):
            learnt = checked_learning(step, step.fit(before), before)
        if (after := applied(step, learnt, data)) is not data:
            with blaming(step):
                phrases.append(step.summary(before, continuous_part(after)))
            taken.append(step)
            columns |= as_columns(step, learnt)
            data = after
        if not len(data.genes):
            break
        if not len(data.conditions):
            raise InputError("Every sample is empty: the matrix has only zeros or missing values.")

    if options.is_automatic and scale != "discrete values" and len(data.genes) and not are_cells:
        are_logs = scale != "counts" or defaults.LOG_COUNTS in [step.name for step in taken]
        notes += doubtful_samples(raw, continuous_part(data), are_logs)
    how = "Recognised" if options.scale == "auto" else "Took the values for"
    found = f"{how} {scale}{' of single cells' * are_cells}" if options.is_automatic else "As asked"
    record = options.record() | {
        "scale": scale,
        "extent": extent,
        "single_cells": are_cells,
        "for_its_needs": _depends_on(needs, options, taken, could_be_cells),
        "steps": [step.name for step in taken],
        "params": {step.name: step.params() for step in taken if step.params()},
        "summary": f"{found}: {', '.join(phrases) or 'left the values as they are'}.",
        "warnings": notes,
    }
    if options.adjust_for:
        groupings = [*raw.design.select_dtypes("category").columns]
        record["design"] = {"groupings": groupings, "hash": design_digest(raw.design)}
    classes = {f"{step.kind}/{step.name}": type(step) for step in [*options.named_steps(), *taken]}
    return replace(data, raw=raw), Preparation(record, pd.DataFrame(columns), classes)


def _adjusts(needs: Needs, options: PreparationOptions) -> bool:
    return bool(options.adjust_for) and Needs.UNADJUSTED not in needs


def _scale_for(needs: Needs, data: Dataset, options: PreparationOptions) -> Scale | None:
    """The scale of values that are left as they are, if the plugin may ask for it."""
    if not needs & (Needs.RAW | Needs.UNADJUSTED):
        return None
    return SCALES.get(options.scale) or recognise(sampled(continuous_part(data)))


def _depends_on(
    needs: Needs, options: PreparationOptions, taken: list[Transform], are_cells: bool
) -> bool:
    """Whether the values may differ from those for COMMON_NEEDS."""
    is_imputed = defaults.IMPUTE in {s.name for s in taken} - {
        s.name for s in options.named_steps()
    }
    usual = Needs.SPARSE if are_cells else Needs.CENTRED
    return is_imputed or Needs.UNADJUSTED in needs or (options.is_automatic and usual not in needs)


def _with_design(data: Dataset, names: list[str]) -> Dataset:
    if not names or [*data.design.columns] == names:  # a fold keeps the whole study's typing
        return data
    columns = pd.DataFrame({name: data.sample_column(name) for name in names})
    groupings = [name for name in names if is_grouping(columns[name])]
    return replace(data, design=design_table(columns, groupings))


def _steps(
    data: Dataset, needs: Needs, scale: Scale | None, options: PreparationOptions, are_cells: bool
) -> list[Transform]:
    """The automatic or the named steps, with those that other options and the needs add."""
    steps = options.named_steps()
    if are_cells:
        names = [defaults.LOG_UMI] * (scale != "log values")  # dropping genes would copy the matrix
        is_centred = Needs.CENTRED in needs and Needs.SPARSE not in needs  # which makes it dense
        steps = [*map(_step, names + [defaults.CENTER] * is_centred)]
    elif scale and options.is_automatic:
        keeps_counts = Needs.UNADJUSTED in needs and not options.top_genes
        steps = [*_automatic(scale, continuous_part(data), needs, keeps_counts)]

    def include(step: Transform, before: list[str]) -> None:
        names = [each.name for each in steps]
        if step.name not in names:
            steps.insert(min([*map(names.index, {*before} & {*names}), len(steps)]), step)

    if _adjusts(needs, options):  # on the log scale
        include(_step(defaults.ADJUST), [defaults.CENTER, defaults.SCALE, defaults.IMPUTE])
    if options.top_genes:  # on the final scale, but before all variances are made equal
        later = [defaults.SCALE, defaults.IMPUTE, *[defaults.CENTER] * are_cells]
        include(_step(defaults.TOP_GENES, count=options.top_genes), later)
    if Needs.COMPLETE in needs and not data.matrix.is_complete:
        include(_step(defaults.IMPUTE), [])
    return steps


def _step(name: str, **params: object) -> Transform:
    return registry().create(Transform, name, params)


def _automatic(
    scale: Scale, data: Dataset, needs: Needs, keeps_counts: bool
) -> Iterator[Transform]:
    if scale == "discrete values":
        return
    yield _step(defaults.DROP_EMPTY_SAMPLES, min_depth=_LEAST_DEPTH * (scale == "counts"))
    if has_gaps := scale in ("counts", "intensities") and zeros_are_gaps(sampled(data)):
        yield _step(defaults.ZEROS_MISSING)
    if Needs.CENTRED in needs:
        # A constant gene would be coherent everywhere, or differ from zero by rounding alone.
        yield _step(defaults.DROP_CONSTANT)
    if scale == "counts":
        if has_gaps or not (keeps_counts and data.matrix.is_complete and data.values.min() >= 0):
            yield from map(_step, [defaults.DROP_UNREAD, defaults.LOG_COUNTS])
    else:
        if scale == "intensities":
            is_positive = not (data.values < 0 if has_gaps else data.values <= 0).any()
            yield _step(defaults.LOG if is_positive else defaults.SMOOTH_LOG)
        yield _step(defaults.CENTER_SAMPLES, tolerance=_RATIO_LEVELS * (scale == "log ratios"))
    if Needs.CENTRED in needs and scale != "log ratios":
        yield _step(defaults.CENTER)


def _check_sizes(data: Dataset) -> None:
    largest, sizes = np.nanmax(np.abs([0, *data.matrix.extent])), np.abs(sampled(data))
    typical = np.quantile(sizes[sizes > 0], 0.9) if (sizes > 0).any() else largest
    if largest and not (_SIZES[0] < largest < _SIZES[1] and largest < _RANGE * typical):
        raise InputError(
            f"The largest value has the size {largest:.3g}, which is no measurement of expression "
            "and cannot be computed with. Rescale the values, or make such a value missing if it "
            "is a placeholder."
        )


def _check_needs(data: Dataset, needs: Needs) -> None:
    if data.categories and Needs.MIXED not in needs:
        raise NotApplicable(f"The method takes no categorical genes: {examples(data.categories)}.")
    if Needs.LABELS in needs and data.labels.nunique() < 2:
        raise NotApplicable(f"The method needs two or more classes, and {data.label!r} has fewer.")
    if Needs.ORDERED in needs and not data.ordered:
        raise NotApplicable(
            "The method needs conditions in order. Give --order-by with a column of the sample "
            "sheet, or --order-by file if the file has them in order."
        )
