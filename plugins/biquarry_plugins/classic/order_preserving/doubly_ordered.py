"""Blocks whose rows and columns are both in order, loosely after Christinat et al. 2008.

With the genes and conditions sorted by their means, x[i, j] >= x[h, j] - slack for every earlier
gene h, and x[i, j] >= x[i, c] - slack for every earlier condition c.
"""

from collections.abc import Iterator

import numpy as np

from biquarry import PatternSet
from biquarry.kit import Bicluster, Floats, Ints, typical_spread


def doubly_ordered(values: Floats, starts: PatternSet, tolerance: float) -> Iterator[Bicluster]:
    """Prune each start until both orders hold, then add every row and column that fits."""
    slack = tolerance * typical_spread(values)[1]
    for number in range(len(starts)):
        rows, columns = _pruned(values, starts.rows(number), starts.columns(number), slack)
        rows = _with_fitting_rows(values, rows, columns, slack)
        columns = _with_fitting_rows(values.T, columns, rows, slack)
        down, across = ({"rank": np.arange(len(lines))} for lines in (rows, columns))
        yield Bicluster(rows, columns, {"surprise": len(rows) * len(columns)}, down, across)


def _violations(block: Floats, slack: float) -> Floats:
    """How far each entry lies under an earlier one of its row or column, beyond the slack."""
    peaks = np.maximum(np.maximum.accumulate(block, 0), np.maximum.accumulate(block, 1))
    return np.asarray(np.maximum(peaks - block - slack, 0))


def _pruned(values: Floats, rows: Ints, columns: Ints, slack: float) -> tuple[Ints, Ints]:
    while True:
        block = values[np.ix_(rows, columns)]
        rows = rows[np.argsort(block.mean(axis=1))]
        columns = columns[np.argsort(block.mean(axis=0))]
        block = values[np.ix_(rows, columns)]
        # An entry that is too high is as much at fault as those that it leaves under it.
        violations = _violations(block, slack) + _violations(-block[::-1, ::-1], slack)[::-1, ::-1]
        if not violations.any():
            return rows, columns
        down, across = violations.mean(axis=1), violations.mean(axis=0)
        if len(columns) == 1 or (len(rows) > 1 and down.max() >= across.max()):
            rows = np.delete(rows, down.argmax())
        else:
            columns = np.delete(columns, across.argmax())


def _with_fitting_rows(values: Floats, rows: Ints, columns: Ints, slack: float) -> Ints:
    strip = values[:, columns]
    in_order = (np.maximum.accumulate(strip, 1) - strip <= slack).all(axis=1)
    for row in np.setdiff1d(np.flatnonzero(in_order), rows):
        more = np.insert(rows, np.searchsorted(strip[rows].mean(axis=1), strip[row].mean()), row)
        rows = rows if _violations(strip[more], slack).any() else more
    return rows
