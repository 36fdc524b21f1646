"""Blocks in which the genes agree on an order of the conditions, and those on one of the genes."""

from collections.abc import Iterator

import numpy as np

from biquarry import PatternSet
from biquarry.kit import Bicluster, Floats, Ints, typical_spread


def doubly_ordered(values: Floats, starts: PatternSet, tolerance: float) -> Iterator[Bicluster]:
    """Each start, less its worst lines until both orders hold, with every line that then fits."""
    slack = tolerance * typical_spread(values)[1]
    for number in range(len(starts)):
        rows, columns = _pruned(values, starts.rows(number), starts.columns(number), slack)
        rows = _with_fitting_rows(values, rows, columns, slack)
        columns = _with_fitting_rows(values.T, columns, rows, slack)
        down, across = ({"rank": np.arange(len(lines))} for lines in (rows, columns))
        yield Bicluster(rows, columns, {"surprise": len(rows) * len(columns)}, down, across)


def _faults(block: Floats, slack: float) -> Floats:
    """How far each cell lies under an earlier one of its row or column, beyond the slack."""
    peaks = np.maximum(np.maximum.accumulate(block, 0), np.maximum.accumulate(block, 1))
    return np.asarray(np.maximum(peaks - block - slack, 0))


def _pruned(values: Floats, rows: Ints, columns: Ints, slack: float) -> tuple[Ints, Ints]:
    while True:
        block = values[np.ix_(rows, columns)]
        rows = rows[np.argsort(block.mean(axis=1))]
        columns = columns[np.argsort(block.mean(axis=0))]
        block = values[np.ix_(rows, columns)]
        # A cell that is too high is as much at fault as those that it leaves under it.
        faults = _faults(block, slack) + _faults(-block[::-1, ::-1], slack)[::-1, ::-1]
        if not faults.any():
            return rows, columns
        down, across = faults.mean(axis=1), faults.mean(axis=0)
        if len(columns) == 1 or (len(rows) > 1 and down.max() >= across.max()):
            rows = np.delete(rows, down.argmax())
        else:
            columns = np.delete(columns, across.argmax())


def _with_fitting_rows(values: Floats, rows: Ints, columns: Ints, slack: float) -> Ints:
    strip = values[:, columns]
    in_order = (np.maximum.accumulate(strip, 1) - strip <= slack).all(axis=1)
    for row in np.setdiff1d(np.flatnonzero(in_order), rows):
        more = np.insert(rows, np.searchsorted(strip[rows].mean(axis=1), strip[row].mean()), row)
        rows = rows if _faults(strip[more], slack).any() else more
    return rows
