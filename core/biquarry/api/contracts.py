"""Checks of what plugins return. A fault is blamed on the plugin, by name."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from biquarry.model.analysis import AnalysisResult
from biquarry.model.arrays import n_words, pack
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, PluginError
from biquarry.model.evaluation import Evaluation
from biquarry.model.figure import Figure
from biquarry.model.findings import Findings
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.plugin.base import Plugin
from biquarry.plugin.interfaces import Analysis, Evaluator, Miner, Transform
from biquarry.plugin.registry import NAME

Learnt = pd.Series | pd.DataFrame | None


def checked_findings(miner: Miner, returned: Any, data: Dataset) -> tuple[PatternSet, Findings]:
    """A miner's patterns as a PatternSet over `data`, and all else that it found."""
    findings = returned if isinstance(returned, Findings) else Findings(returned)
    patterns: Any = findings.patterns
    if isinstance(patterns, PatternSet):
        _require(miner, _is_sound(patterns), "The arrays of its PatternSet do not fit each other.")
    else:
        patterns = list(patterns) if isinstance(patterns, Iterable) else [patterns, None]
        all_patterns = all(isinstance(pattern, Pattern) for pattern in patterns)
        _require(miner, all_patterns, "Return a list of Pattern, a PatternSet or Findings.")
    frames = all(isinstance(table, pd.DataFrame) for table in findings.tables.values())
    _require(miner, frames, "Its tables must be DataFrames.")
    try:
        if isinstance(patterns, PatternSet):
            placed = patterns.over(data.genes, data.conditions)
        else:
            placed = PatternSet.of(patterns, data.genes, data.conditions)
    except InputError as error:
        raise _fault(miner, str(error)) from None
    if findings.activity is not None:
        activity = checked_activity(miner, findings.activity, data, len(placed))
        findings = replace(findings, activity=activity)
    return placed, findings


def checked_activity(miner: Miner, returned: Any, data: Dataset, n_patterns: int) -> pd.DataFrame:
    """A miner's own activities as doubles, in the order of the data's conditions."""
    fits = (
        _is_numeric(returned, pd.DataFrame)
        and returned.shape == (len(data.conditions), n_patterns)
        and data.conditions.isin(returned.index).all()
    )
    _require(miner, fits, "Its activity must be a DataFrame of numbers, conditions x patterns.")
    activity = returned.reindex(data.conditions).to_numpy(float)
    is_finite = np.isfinite(activity[data.matrix.n_observed("sample") > 0]).all()
    _require(miner, is_finite, "Its activity must be finite for every sample that has values.")
    return pd.DataFrame(activity, data.conditions)


def checked_learning(step: Transform, returned: Any, data: Dataset) -> Learnt:
    """What a transform has learnt, as doubles, so that it is the same once it has been stored."""
    if returned is None:
        return None
    fits = _is_numeric(returned, pd.Series | pd.DataFrame) and returned.index.equals(data.genes)
    _require(step, fits, "fit must return None, or numbers in pandas with the index data.genes.")
    learnt: pd.Series | pd.DataFrame = returned.astype(float).set_axis(data.genes)
    return learnt.rename(columns=str) if isinstance(learnt, pd.DataFrame) else learnt


def checked_step(step: Transform, returned: Any, before: Dataset) -> Dataset:
    """The data that a transform returned, which may lack genes or samples but have no new ones."""
    _require(step, isinstance(returned, Dataset), "apply must return a Dataset.")
    after: Dataset = returned
    for own, given in ((after.genes, before.genes), (after.conditions, before.conditions)):
        is_known = own.equals(given) or bool(own.isin(given).all())
        _require(step, is_known, "apply may leave out genes and samples, but add none.")
    return after


def checked_analysis(analysis: Analysis, returned: Any) -> AnalysisResult:
    """Tables and figures whose names can be those of files."""
    _require(analysis, isinstance(returned, AnalysisResult), "Return an AnalysisResult.")
    found: AnalysisResult = replace(returned, figures=list(returned.figures))
    frames = all(isinstance(table, pd.DataFrame) for table in found.tables.values())
    _require(analysis, frames, "Its tables must be DataFrames.")
    drawable = all(isinstance(figure, Figure) for figure in found.figures)
    _require(analysis, drawable, "Its figures must be of the class biquarry.Figure.")
    named = all(map(NAME.fullmatch, [*found.tables, *(figure.name for figure in found.figures)]))
    _require(analysis, named, "Its tables and figures need names of letters, digits, - and _.")
    return found


def checked_evaluation(evaluator: Evaluator, returned: Any) -> Evaluation:
    """An evaluation with plain floats, and each measure's direction."""
    _require(evaluator, isinstance(returned, Evaluation), "Return an Evaluation.")
    evaluation: Evaluation = returned
    numbers = all(isinstance(value, Real) for value in evaluation.summary.values())
    _require(evaluator, numbers, "Its summary must hold numbers only.")
    named = all(NAME.fullmatch(name) for name in evaluation.tables)
    _require(evaluator, named, "Its tables need names of letters, digits, - and _.")
    declared = {name: measure.better for name, measure in evaluator.measures.items()}
    return replace(
        evaluation,
        summary={name: float(value) for name, value in evaluation.summary.items()},
        evaluator=evaluator.name,
        params=evaluator.params(),
        better={name: declared.get(name, "neither") for name in evaluation.summary},
    )


def _is_numeric(table: Any, kind: Any) -> bool:
    return isinstance(table, kind) and all(
        map(pd.api.types.is_numeric_dtype, pd.DataFrame(table).dtypes)
    )


def _is_sound(patterns: PatternSet) -> bool:
    """Kernels index with these arrays unchecked."""
    rows = patterns.gene_rows
    bits = patterns.condition_bits
    n_conditions = len(patterns.conditions)
    return bool(
        (patterns.offsets[0], patterns.offsets[-1]) == (0, len(rows))
        and patterns.n_genes.min(initial=0) >= 0
        and (not len(rows) or 0 <= rows.min() <= rows.max() < len(patterns.genes))
        and bits.shape == (len(patterns), n_words(n_conditions))
        and not (bits[:, -1] & ~pack(np.ones(n_conditions, bool))[-1]).any()
        and all(len(score) == len(patterns) for score in patterns.scores.values())
    )


def _require(plugin: Plugin, holds: object, otherwise: str) -> None:
    if not holds:
        raise _fault(plugin, otherwise)


def _fault(plugin: Plugin, what: str) -> PluginError:
    return PluginError(f"The {plugin.kind} {plugin.name!r} returned a faulty result. {what}")
