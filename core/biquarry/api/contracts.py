"""Checks of what plugins return. A fault is blamed on the plugin, by name."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from biquarry.model.arrays import n_words, pack
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, PluginError
from biquarry.model.evaluation import Evaluation
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Findings
from biquarry.plugin.base import Plugin
from biquarry.plugin.interfaces import Evaluator, Miner
from biquarry.plugin.registry import NAME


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
            return patterns.over(data.genes, data.conditions), findings
        return PatternSet.of(patterns, data.genes, data.conditions), findings
    except InputError as error:
        raise _fault(miner, str(error)) from None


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


def _require(plugin: Plugin, holds: bool, otherwise: str) -> None:
    if not holds:
        raise _fault(plugin, otherwise)


def _fault(plugin: Plugin, what: str) -> PluginError:
    return PluginError(f"The {plugin.kind} {plugin.name!r} returned a faulty result. {what}")
