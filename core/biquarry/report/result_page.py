"""The page of one result. Its heatmaps are drawn by the browser, from a byte for each cell."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api.again import miner_class_of
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation
from biquarry.model.names import with_params
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Result
from biquarry.plugin.registry import registry
from biquarry.report.blocks import MOST_CONDITIONS, MOST_GENES, Block, Blocks
from biquarry.report.html import drawn, render
from biquarry.report.result_plots import evaluator_of, own_figures, plugin_figures
from biquarry.report.style import COLOURS, DIVERGING, MISSING

MOST_PATTERNS = 500
_MOST_CELLS, _MOST_MEMBERS = 3_500_000, 500_000  # in all patterns together
_SHADES = 127  # the next code is a missing cell, and 128 is added for an error
_MOST_LISTED = 2000  # conditions of one pattern
_MOST_DETAILS = 20  # rows of one table for one pattern


def result_page(result: Result, data: Dataset, evaluations: Sequence[Evaluation]) -> str:
    n_shown = np.searchsorted(result.patterns.offsets[1 : MOST_PATTERNS + 1], _MOST_MEMBERS) + 1
    shown = result.patterns[: min(int(n_shown), MOST_PATTERNS)]
    origin = result.provenance["input"]
    judged = [e for e in evaluations if not e.skipped]
    miner = miner_class_of(result)
    return render(
        "result.html",
        title=Path(origin.get("path") or origin.get("source") or "Patterns").name,
        result=result,
        n_shown=len(shown),
        n_covered=len(np.unique(result.patterns.gene_rows)),
        facts=[*data.facts()],
        notes=[note for note in result.provenance["notes"] if note not in data.notes],
        shape=data.matrix.shape,
        miner=miner,
        params={
            k: json.dumps(v, ensure_ascii=False)
            for k, v in _without_paths(result.provenance["params"]).items()
        },
        methods=[_method(e) for e in judged],
        evaluations=[(e, _meanings(e)) for e in judged],
        figures=[*drawn(chain(own_figures(result), plugin_figures(result, data, judged)))],
        content=_content(Blocks(replace(result, patterns=shown), data), judged) if shown else None,
    )


def _without_paths(params: Any) -> Any:
    """A report is passed on, so it names files without the folders that they were in."""
    if isinstance(params, dict):
        return {key: _without_paths(value) for key, value in params.items() if value is not None}
    if isinstance(params, list):
        return [_without_paths(value) for value in params]
    return Path(params).name if isinstance(params, str) and Path(params).is_absolute() else params


def _method(evaluation: Evaluation) -> str:
    given = with_params(evaluation.evaluator, _without_paths(dict(evaluation.params)))
    known = registry().classes["evaluator"].get(evaluation.evaluator)
    details = known.description().partition("\n\n")[2] if known else ""
    return " ".join([f"They were judged by {given}. {details}", *evaluation.notes])


def _meanings(evaluation: Evaluation) -> dict[str, str]:
    measures = getattr(registry().classes["evaluator"].get(evaluation.evaluator), "measures", {})
    return {name: measure.meaning for name, measure in measures.items()}


def _content(blocks: Blocks, evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    """What the page's script works from."""
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    patterns, data = blocks.patterns, blocks.data
    used, symbols = np.unique(patterns.gene_rows), data.symbols
    table = _table(patterns, evaluations)
    most_genes = _genes_to_draw(patterns)
    codes, classes = (
        pd.factorize(data.labels, sort=True) if data.label else (np.zeros(0, int), pd.Index([]))
    )
    drawings = [blocks.block(number, most_genes) for number in range(len(patterns))]
    listed = [patterns.columns(number)[:_MOST_LISTED] for number in range(len(patterns))]
    named = np.unique(np.concatenate([*listed, *(block.columns for block in drawings)]))
    return {
        "genes": data.genes[used].tolist(),
        "symbols": [""] * len(used)
        if symbols is None
        else symbols.iloc[used].fillna("").str[:60].tolist(),
        "conditions": data.conditions[named].tolist(),
        "n_conditions": len(data.conditions),
        "classes": [*map(str, classes)],
        "labels": codes[named].tolist() if data.label else [],
        "unit": blocks.unit,
        "shades": [*map(to_hex, colormaps[DIVERGING](np.linspace(0, 1, _SHADES))), MISSING],
        "colours": COLOURS,
        "columns": [*table.columns],
        "details": [*_details(evaluations, len(patterns))],
        "patterns": [
            _drawn(drawings[number], used, named)
            | {"row": row}
            | {"genes": np.searchsorted(used, patterns.rows(number)).tolist()}
            | {"conditions": np.searchsorted(named, listed[number]).tolist()}
            for number, row in enumerate(_rows(table))
        ],
    }


def _drawn(block: Block, used: np.ndarray, named: np.ndarray) -> dict[str, Any]:
    shades = np.rint((np.clip(block.values / block.limit, -1, 1) + 1) / 2 * (_SHADES - 1))
    cells = np.nan_to_num(shades, nan=_SHADES).astype(np.uint8) + block.errors * np.uint8(128)
    return {
        "down": np.searchsorted(used, block.rows).tolist(),
        "across": np.searchsorted(named, block.columns).tolist(),
        "inside": block.n_inside,
        "opposite": int(np.sum(block.signs < 0)),
        "limit": block.limit,
        "cells": base64.b64encode(cells.tobytes()).decode(),
    }


def _genes_to_draw(patterns: PatternSet) -> int:
    """The most genes of a pattern that keep all heatmaps within the page's size."""
    sides = patterns.n_conditions, len(patterns.conditions) - patterns.n_conditions
    widths = sum(side.clip(max=MOST_CONDITIONS) for side in sides)
    cells = np.minimum.outer(np.arange(1, MOST_GENES + 1), patterns.n_genes) @ widths
    return max(int(np.sum(cells <= _MOST_CELLS)), 1)


def _table(patterns: PatternSet, evaluations: Sequence[Evaluation]) -> pd.DataFrame:
    table = patterns.to_frame(genes=False).rename(
        columns={"n_genes": "genes", "n_conditions": "conditions"}
    )
    for evaluation in evaluations:
        evaluator = evaluator_of(evaluation)
        own = evaluator.pattern_columns(evaluation) if evaluator else evaluation.per_pattern
        own = own[: len(patterns)]
        own = own.drop(columns=["n_genes", "n_conditions"], errors="ignore")
        table = table.join(own.reset_index(drop=True), rsuffix=f" ({evaluation.evaluator})")
    table = table.reset_index(allow_duplicates=True).dropna(axis=1, how="all")
    return table.rename(columns=lambda name: str(name).replace("_", " "))


def _details(evaluations: Sequence[Evaluation], n_patterns: int) -> Iterator[dict[str, Any]]:
    """The tables that the evaluators add to each pattern, with their rows by pattern."""
    for evaluation in evaluations:
        evaluator = evaluator_of(evaluation)
        for title, table in evaluator.pattern_details(evaluation).items() if evaluator else ():
            shown = table[table["pattern"] < n_patterns].groupby("pattern").head(_MOST_DETAILS)
            rows: list[list[list[Any]]] = [[] for _ in range(n_patterns)]
            numbers = shown.pop("pattern")
            for number, row in zip(numbers, _rows(shown), strict=True):
                rows[number].append(row)
            yield {"title": title, "columns": [*map(str, shown.columns)], "rows": rows}


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    """JSON has no gaps and no infinity."""
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [[_plain(cell) for cell in row] for row in cells]


def _plain(cell: Any) -> Any:
    cell = cell.item() if isinstance(cell, np.generic) else cell
    is_number = isinstance(cell, int | float) and np.isfinite(cell)
    return cell if cell is None or is_number else str(cell)
