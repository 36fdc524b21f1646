"""What the values of a table's columns say about their contents."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry.io.reading.numbers import MISSING, NUMBER_LIKE, PLAIN
from biquarry.model.arrays import Floats
from biquarry.model.table import Table

ROWS_INSPECTED = 300  # The rows, or distinct texts, by which a column is judged.
_FEWEST_ROWS = 20  # for a comparison of two columns to mean anything
# In levels of expression, any two samples agree on which genes are high. Ratios do not.
_LEVELS_AGREE, _UNRELATED = 0.6, 0.3  # rank correlations
_DIFFERENT, _APART = 0.3, 0.9  # Kolmogorov-Smirnov distances
_COPIES = 0.998  # the correlation that technical replicates do not reach


class ColumnSummary(NamedTuple):
    """Whether a column is empty, text or whole numbers, and its median absolute value."""

    empty: bool
    text: bool
    whole: bool
    magnitude: float


def column_summaries(table: Table) -> list[ColumnSummary]:
    return [_summary(column, table.n_sample_rows) for column in table.columns]


def some_rows(table: Table, positions: Sequence[int]) -> Floats:
    """These columns x evenly spaced rows. What is no number is NaN."""
    n_rows = len(table.columns[0])
    rows = np.arange(table.n_sample_rows, n_rows, n_rows // ROWS_INSPECTED + 1)
    return np.array([_numbers(table.columns[i].take(rows)) for i in positions])


class Samples:
    """Some columns that are taken for samples, with which others can be compared."""

    def __init__(self, values: Floats) -> None:
        self._values, self._ranks = values, _standard_ranks(values)
        pairs = [a @ b for a, b in combinations(self._ranks, 2)]
        self._are_levels = bool(pairs and np.median(pairs) > _LEVELS_AGREE)

    def is_unlike(self, column: Floats) -> bool:
        """Whether a column has another distribution, and is unrelated to them.

        A shallow or dim sample still ranks the genes as the others do, and a failed one or a
        blank has many zeros, so neither is unlike them.
        """
        seen = column[~np.isnan(column)]
        if len(seen) < _FEWEST_ROWS or np.mean(seen == 0) > (0.5 if (seen % 1).any() else 0.02):
            return False
        if np.median(self._ranks @ _standard_ranks(column[None])[0]) > _UNRELATED:
            return False
        distance = np.median([_distance(seen, other) for other in self._values])
        return bool(distance > (_DIFFERENT if self._are_levels else _APART))

    def resembles(self, column: Floats) -> bool:
        """Whether a column has about the distribution of one of them."""
        seen = column[~np.isnan(column)]
        return min(_distance(seen, other) for other in self._values) < _DIFFERENT / 2


def is_combination(column: Floats, others: Floats) -> bool:
    """Whether a column is a sum or a mean of some others, but for rounding."""
    is_seen = np.isfinite(column + others.sum(axis=0))
    column, others = column[is_seen], others[:, is_seen].T
    if len(column) < max(_FEWEST_ROWS, 2 * others.shape[1]):
        return False
    left = column - others @ np.linalg.lstsq(others, column)[0]
    return bool(np.linalg.norm(left) < 1e-3 * np.linalg.norm(column - column.mean()))


def are_probabilities(values: Floats) -> bool:
    seen = values[~np.isnan(values)]
    return bool(((seen >= 0) & (seen <= 1)).all())


def are_copies(first: Floats, second: Floats) -> bool:
    """Whether samples x genes hold the same measurements, as counts, TPM and their logs do."""
    is_set = ((first > 0) & (second > 0) & np.isfinite(first + second)).all(axis=0)
    if is_set.sum() < _FEWEST_ROWS:
        return False
    first, second = first[:, is_set], second[:, is_set]
    logs = _interaction(np.log(first)), _interaction(np.log(second))
    is_scaled = logs[0] @ logs[1] > _COPIES
    agreement = np.sum(_standard_ranks(first) * _standard_ranks(second), axis=1).min()
    return bool(is_scaled or (agreement > _COPIES and _distance(first[0], second[0]) > _DIFFERENT))


def _interaction(values: Floats) -> Floats:
    """What the means of the samples and of the genes leave, as a unit vector."""
    left = values - values.mean(axis=0)
    left -= left.mean(axis=1, keepdims=True)
    return np.asarray(left.ravel() / max(float(np.linalg.norm(left)), 1e-6))


def _standard_ranks(values: Floats) -> Floats:
    ranks = pd.DataFrame(values.T).rank()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy().T
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))


def _distance(first: Floats, second: Floats) -> float:
    sides = [np.sort(side[~np.isnan(side)]) for side in (first, second)]
    a, b = (s.searchsorted(np.concatenate(sides), "right") / max(len(s), 1) for s in sides)
    return float(np.abs(a - b).max(initial=0))


def _numbers(column: pa.Array) -> Floats:
    if column.type != pa.string():
        return np.asarray(column.to_numpy(zero_copy_only=False), float)
    texts = ((entry or "").replace(",", ".") for entry in column.to_pylist())
    return np.array([float(text) if PLAIN.fullmatch(text) else np.nan for text in texts])


def _summary(column: pa.Array, skip: int) -> ColumnSummary:
    if column.type != pa.string():
        values = column.slice(skip, ROWS_INSPECTED).to_numpy(zero_copy_only=False)
        values = values[values == values]
        if not len(values):
            values = column.slice(skip).drop_null().to_numpy(zero_copy_only=False)
        whole = not (values != np.rint(values)).any()
        return ColumnSummary(not len(values), False, whole, _median(np.abs(values)))
    # Only distinct entries are counted, so that one frequent word does not outvote the numbers.
    distinct = column.slice(skip).unique()[:ROWS_INSPECTED].to_pylist()
    entries = [entry for entry in distinct if entry and entry not in MISSING]
    numeric = [entry for entry in entries if NUMBER_LIKE.fullmatch(entry)]
    wholes = [float(entry) for entry in numeric if re.fullmatch(r"[0-9]+(\.0)?", entry)]
    text = len(numeric) < 0.25 * len(entries)
    return ColumnSummary(
        not entries, text, not text and len(wholes) == len(numeric), _median(np.array(wholes))
    )


def _median(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
