"""Patterns by position, as a search holds them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from biquarry.kit.selection import top, top_uncovered
from biquarry.model.arrays import Ints, offsets_of, pack
from biquarry.model.dataset import Dataset
from biquarry.model.pattern_set import Columns, PatternSet


@dataclass(frozen=True)
class Bicluster:
    """`gene_columns` run along `rows`, and `condition_columns` along `columns`."""

    rows: Ints
    columns: Ints
    scores: Mapping[str, float] = field(default_factory=dict)
    gene_columns: Columns = field(default_factory=dict)
    condition_columns: Columns = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)


def collect(biclusters: Iterable[Bicluster], data: Dataset) -> PatternSet:
    """Those that are not empty, as patterns. All must have the same kinds of score and column."""
    found = [each for each in biclusters if len(each.rows) and len(each.columns)]
    held = np.zeros((len(found), len(data.conditions)), bool)
    for mask, each in zip(held, found, strict=True):
        mask[each.columns] = True
    in_order = [
        {name: column[np.argsort(b.columns)] for name, column in b.condition_columns.items()}
        for b in found
    ]
    return PatternSet(
        data.genes,
        data.conditions,
        offsets_of([len(each.rows) for each in found]),
        np.concatenate([np.zeros(0, int), *(each.rows for each in found)]).astype(np.int32),
        pack(held),
        scores=_joined([each.scores for each in found], float),
        notes=_joined([each.notes for each in found], object),
        gene_columns=_joined([each.gene_columns for each in found], None),
        condition_columns=_joined(in_order, None),
    )


def best_distinct(patterns: PatternSet, merit: Any, limit: int, max_overlap: float) -> PatternSet:
    """Up to `limit` patterns, by falling merit or the score of that name, without near-copies.

    One that is mostly pieced together from those before it is dropped too.
    """
    if not len(patterns):
        return patterns
    order = np.argsort(
        -(patterns.scores[merit] if isinstance(merit, str) else merit), kind="stable"
    )
    distinct = patterns[top(patterns, order, "cells", 4 * limit, max_overlap)]
    return distinct[top_uncovered([distinct], limit, max(max_overlap, 0.5))]


def _joined(parts: Sequence[Mapping[str, Any]], kind: Any) -> Columns:
    names = parts[0] if parts else ()
    return {n: np.hstack([np.asarray(part[n], kind) for part in parts]) for n in names}
