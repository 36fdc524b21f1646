"""Cheng and Church's loops. A block is a sign for each row, 0 if it is outside, and its columns."""

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel

_MANY_COLUMNS = 100  # the paper deletes several columns at once only from here
_MANY_ENTRIES = 65_536
_ROUNDING = 1e-12  # the rounding error of a residue of 0 in float32


@kernel
def deleted(values: Floats, bound: float, alpha: float) -> tuple[Floats, Ints]:
    """The paper's algorithms 2 and 1: multiple, then single node deletion."""
    block = values.T.copy()  # long rows vectorise
    rows, columns = np.arange(len(values)), np.arange(len(block))
    n, m, is_multiple, n_idle = len(rows), len(columns), True, 0
    row_scores, column_scores = np.empty(n, np.float32), np.empty(m, np.float32)
    for turn in range(2**62):
        residue = _fill_scores(block, n, m, row_scores, column_scores)
        if residue <= bound or min(n, m) < 2:
            break
        by_row = turn % 2 == 0 if is_multiple else row_scores[:n].max() >= column_scores[:m].max()
        own, other = (
            (row_scores[:n], column_scores[:m]) if by_row else (column_scores[:m], row_scores[:n])
        )
        if is_multiple:
            most = len(own) if by_row or m >= _MANY_COLUMNS else 0
            worst = np.flatnonzero(own > alpha * residue)[:most]
            n_idle = 0 if len(worst) else n_idle + 1
            is_multiple = n_idle < 2
        elif n * m > _MANY_ENTRIES:
            cut = max(other.max(), np.partition(own, len(own) * 19 // 20)[len(own) * 19 // 20])
            worst = np.flatnonzero(own >= cut)[: len(own) // 20 + 1]
        else:
            worst = np.array([own.argmax()])
        for place in worst[::-1]:  # the last one takes its place
            if by_row:
                n -= 1
                rows[place] = rows[n]
                for column in range(m):
                    block[column, place] = block[column, n]
            else:
                m -= 1
                columns[place] = columns[m]
                block[place, :n] = block[m, :n]
    signs = np.zeros(len(values), np.float32)
    signs[rows[:n]] = 1
    return signs, np.sort(columns[:m])


@inline
def _fill_scores(block: Floats, n: int, m: int, row_scores: Floats, column_scores: Floats) -> float:
    """The mean squared residue of each row and column of `block[:m, :n]`, which is transposed."""
    levels = np.zeros(n, np.float32)
    for column in range(m):
        line, total = block[column], np.float32(0)
        for row in range(n):
            levels[row] += line[row]
            total += line[row]
        column_scores[column] = total / n
    levels *= np.float32(1 / m)
    mean, share = column_scores[:m].mean(), np.float32(1 / m)
    row_scores[:n] = 0
    for column in range(m):
        line = block[column]
        effect = np.float32(column_scores[column] - mean)
        total = np.float32(0)
        for row in range(n):
            square = (line[row] - levels[row] - effect) ** 2
            row_scores[row] += square * share
            total += square
        column_scores[column] = total / n
    return float(column_scores[:m].mean())


@kernel
def scores(values: Floats, signs: Floats, columns: Ints) -> tuple[Floats, Floats, Floats, float]:
    """The residues against the block of all rows, inverted rows and columns, and its own."""
    n_rows, n_columns = values.shape
    inside = np.zeros(n_columns, np.float32)
    members = np.flatnonzero(signs)
    inside[columns] = 1 / len(columns)
    levels, effects = np.zeros(n_rows, np.float32), np.zeros(n_columns, np.float32)
    for row in range(n_rows):
        total = np.float32(0)
        for column in range(n_columns):
            total += values[row, column] * inside[column]
        levels[row] = total
    for member in members:
        for column in range(n_columns):
            effects[column] += signs[member] * (values[member, column] - levels[member])
    effects /= len(members)
    plain, inverted = np.zeros(n_rows, np.float32), np.zeros(n_rows, np.float32)
    for row in range(n_rows):
        along = against = np.float32(0)
        for column in range(n_columns):
            centred = values[row, column] - levels[row]
            along += inside[column] * (centred - effects[column]) ** 2
            against += inside[column] * (centred + effects[column]) ** 2
        plain[row], inverted[row] = along, against
    column_scores = np.zeros(n_columns, np.float32)
    for member in members:
        for column in range(n_columns):
            column_scores[column] += (
                signs[member] * (values[member, column] - levels[member]) - effects[column]
            ) ** 2
    column_scores /= len(members)
    return plain, inverted, column_scores, float(column_scores[columns].mean())


@kernel
def added(values: Floats, signs: Floats, columns: Ints, bound: float) -> tuple[Floats, Ints]:
    """The paper's algorithm 3: add the columns, then the rows, that do not raise the residue."""
    n_idle = 0
    for turn in range(2**62):
        plain, inverted, column_scores, residue = scores(values, signs, columns)
        size, most = len(columns) + np.count_nonzero(signs), min(residue, bound) + _ROUNDING
        if turn % 2 == 0:
            column_scores[columns] = 0
            columns = np.flatnonzero(column_scores <= most)
        else:
            for row in range(len(signs)):
                if signs[row] == 0 and min(plain[row], inverted[row]) <= most:
                    signs[row] = 1 if plain[row] <= inverted[row] else -1
        n_idle = n_idle + 1 if size == len(columns) + np.count_nonzero(signs) else 0
        if n_idle == 2:
            break
    return signs, columns
