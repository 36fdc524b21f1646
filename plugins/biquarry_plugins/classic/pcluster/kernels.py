"""The searches for pClusters. `transposed` and `seen` are conditions x genes."""

import numpy as np

from biquarry.kit import Floats, Ints, Mask, inline, kernel

Node = tuple[Ints, Ints, Ints, Ints]
_POOL = 100  # the genes nearest to a seed, from which its block is grown
_BINS = 256
_MOST_SETS, _MOST_GENES = 2000, 10**7  # that one node may split into


@kernel
def expand(
    transposed: Floats,
    seen: Mask,
    rows: Ints,
    columns: Ints,
    candidates: Ints,
    excluded: Ints,
    delta: float,
    min_genes: int,
    min_conditions: int,
) -> tuple[Ints, Ints, bool, list[Node]]:
    """A node's block, whether it is maximal and large enough, and its children.

    As in Bron and Kerbosch's search, earlier branches have covered the `excluded` columns. It
    raises OverflowError for a node with too many children.
    """
    children = [(rows, columns, candidates, excluded)][:0]
    splits, n_held = [[rows]][:0], 0
    for column in candidates:
        splits.append(
            _split(transposed, rows[seen[column][rows]], columns, column, delta, min_genes)
        )
        for genes in splits[-1]:
            n_held += len(genes)
        if n_held > _MOST_GENES:
            raise OverflowError
    viable = np.flatnonzero(np.array([len(sets) > 0 for sets in splits], np.bool_))
    reach = np.concatenate((columns, candidates[viable]))
    if len(rows) < min_genes or len(reach) < min_conditions:
        return rows, columns, False, children
    for column in excluded:
        if _column_fits(transposed, seen, rows, reach, column, delta):
            return rows, columns, False, children
    # A column that fits all remaining candidates is in every maximal block of this branch.
    is_sure = np.array(
        [_column_fits(transposed, seen, rows, reach, c, delta) for c in candidates[viable]],
        np.bool_,
    )
    columns = np.concatenate((columns, candidates[viable[is_sure]]))
    viable = viable[~is_sure]
    for place, number in enumerate(viable):
        more = np.append(columns, candidates[number])
        earlier = np.concatenate((excluded, candidates[viable[:place]]))
        for genes in splits[number]:
            children.append((genes, more, candidates[viable[place + 1 :]], earlier))
    is_maximal = len(columns) >= min_conditions
    if is_maximal:
        more_rows, more_columns = _completed(transposed, seen, rows, columns, delta)
        is_maximal = len(more_rows) + len(more_columns) == len(rows) + len(columns)
    return rows, columns, is_maximal, children


@inline
def _split(
    transposed: Floats, rows: Ints, columns: Ints, new: int, delta: float, least: int
) -> list[Ints]:
    """The maximal sets among `rows` in which the new column suits each of `columns`."""
    sets = [rows]
    for column in columns:
        parts = sets[:0]
        for genes in sets:
            differences = transposed[new][genes] - transposed[column][genes]
            order, end = np.argsort(differences), 0
            for first in range(len(genes) - least + 1):
                before = end
                while (
                    end < len(genes)
                    and differences[order[end]] - differences[order[first]] <= delta
                ):
                    end += 1
                if end > before and end - first >= least:
                    parts.append(np.sort(genes[order[first:end]]))
            if len(parts) > _MOST_SETS:
                raise OverflowError
        sets = _outermost(parts) if len(sets) > 1 else parts
    return sets


@kernel
def _outermost(sets: list[Ints]) -> list[Ints]:
    kept = sets[:0]
    for number in np.argsort(np.array([-len(genes) for genes in sets], np.int64)):
        own, found = sets[number], 0
        for larger in kept:
            found = 0
            for gene in larger:
                if found < len(own) and gene == own[found]:
                    found += 1
            if found == len(own):
                break
        if found < len(own):
            kept.append(own)
    return kept


@kernel
def _column_fits(
    transposed: Floats, seen: Mask, rows: Ints, columns: Ints, new: int, delta: float
) -> bool:
    for column in columns:
        low = high = transposed[new, rows[0]] - transposed[column, rows[0]]
        for row in rows:
            difference = transposed[new, row] - transposed[column, row]
            low, high = min(low, difference), max(high, difference)
            if high - low > delta or not seen[new, row]:
                return False
    return True


@kernel
def _completed(
    transposed: Floats, seen: Mask, rows: Ints, columns: Ints, delta: float
) -> tuple[Ints, Ints]:
    """The block with each further column, and then each further gene, that fits."""
    for column in range(len(transposed)):
        if _column_fits(transposed, seen, rows, columns, column, delta) and column not in columns:
            columns = np.append(columns, column)
    for row in range(transposed.shape[1]):
        if _column_fits(transposed.T, seen.T, columns, rows, row, delta) and row not in rows:
            rows = np.append(rows, row)
    return np.sort(rows), np.sort(columns)


@kernel
def grow(
    values: Floats,
    transposed: Floats,
    seen: Mask,
    delta: float,
    min_genes: int,
    min_conditions: int,
    seed: int,
) -> tuple[Ints, Ints]:
    """Keep adding the gene that keeps most columns, and complete the stage of the largest area."""
    columns = np.flatnonzero(seen[:, seed])
    likeness = np.array([_likeness(values[seed], line, columns, delta) for line in values])
    pool = np.argsort(-likeness, kind="mergesort")[: _POOL + 1]
    pool, rows = pool[pool != seed], np.array([seed])
    best_rows, best_columns = rows[:0], columns
    while len(pool):
        counts = np.array([_likeness(values[seed], values[g], columns, delta) for g in pool])
        gene = pool[counts.argmax()]
        pool = pool[(pool != gene) & (counts >= min_conditions)]
        kept = columns[seen[:, gene][columns]]
        for row in rows:
            kept = _widest_window(values[gene], values[row], kept, delta)
        if len(kept) >= min_conditions:
            rows, columns = np.append(rows, gene), kept
            is_first = len(best_rows) < min_genes
            if is_first or len(rows) * len(columns) > len(best_rows) * len(best_columns):
                best_rows, best_columns = rows, columns
    if not len(best_rows):
        return best_rows, best_columns
    return _completed(transposed, seen, best_rows, best_columns, delta)


@kernel
def _likeness(first: Floats, second: Floats, columns: Ints, delta: float) -> int:
    """Roughly the size of the widest window, from a histogram that wraps around."""
    counts, scale = np.zeros(_BINS + 3, np.int32), 4 / delta
    for column in columns:
        place = min(max((first[column] - second[column]) * scale, -1e18), 1e18)
        counts[int(np.floor(place)) & (_BINS - 1)] += 1
    counts[_BINS:] = counts[:3]
    most = 0
    for place in range(_BINS):
        most = max(most, counts[place] + counts[place + 1] + counts[place + 2] + counts[place + 3])
    return most


@kernel
def _widest_window(first: Floats, second: Floats, columns: Ints, delta: float) -> Ints:
    differences = first[columns] - second[columns]
    if not len(columns) or np.ptp(differences) <= delta:
        return columns
    order = np.argsort(differences)
    ends = np.searchsorted(differences[order], differences[order] + delta, side="right")
    start = (ends - np.arange(len(ends))).argmax()
    return np.sort(columns[order[start : ends[start]]])
