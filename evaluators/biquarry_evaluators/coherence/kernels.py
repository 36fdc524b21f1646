"""The coherence measures of one block at a time. A missing cell has the value 0 and the weight 0.

An undefined measure is -1.
"""

import numpy as np

from biquarry.kit import Floats, Ints, Mask, inline, kernel


@inline
def _means(cells: Floats, weights: Floats) -> tuple[Floats, Floats, float]:
    """Of the rows, of the columns, and of the whole."""
    n_rows, n_columns = cells.shape
    rows = np.empty(n_rows)
    columns = np.zeros(n_columns)
    counts = np.zeros(n_columns)
    total = n_cells = 0.0
    for row in range(n_rows):
        row_sum = row_count = 0.0
        for c in range(n_columns):
            row_sum, row_count = row_sum + cells[row, c], row_count + weights[row, c]
            columns[c], counts[c] = columns[c] + cells[row, c], counts[c] + weights[row, c]
        rows[row] = row_sum / max(row_count, 1.0)
        total, n_cells = total + row_sum, n_cells + row_count
    for c in range(n_columns):
        columns[c] /= max(counts[c], 1.0)
    return rows, columns, total / max(n_cells, 1.0)


@inline
def _spread(
    cells: Floats, weights: Floats, rows: Floats, columns: Floats, mean: float
) -> tuple[float, float]:
    """The variance, and the scaling residue (Mukhopadhyay et al. 2009) where it is defined."""
    squares = n_cells = residues = n_defined = 0.0
    for row in range(len(rows)):
        for c in range(len(columns)):
            expected, weight = rows[row] * columns[c], weights[row, c]
            defined = weight * (expected != 0)
            squares += weight * (cells[row, c] - mean) ** 2
            residues += defined * (1 - cells[row, c] * mean / (expected if expected else 1.0)) ** 2
            n_cells, n_defined = n_cells + weight, n_defined + defined
    return squares / n_cells if n_cells else -1.0, residues / n_defined if n_defined else -1.0


@inline
def _standardising(line: Floats, weights: Floats) -> tuple[float, float]:
    """The mean, and 1 over the standard deviation, or 0 for a constant line."""
    total = count = squares = 0.0
    for c in range(len(line)):
        total, count = total + weights[c] * line[c], count + weights[c]
    mean = total / max(count, 1.0)
    for c in range(len(line)):
        squares += weights[c] * (line[c] - mean) ** 2
    return mean, np.sqrt(count / squares) if squares > 1e-24 * count * mean * mean else 0.0


@kernel
def _virtual_error(cells: Floats, weights: Floats, virtual: Floats) -> float:
    """The mean distance of each standardised row from the standardised mean row (Pontes 2010)."""
    total = count = 0.0
    for row in range(len(cells)):
        line, weight = cells[row], weights[row]
        mean, factor = _standardising(line, weight)
        virtual_mean, virtual_factor = _standardising(virtual, weight)
        for c in range(len(line)):
            gap = (line[c] - mean) * factor - (virtual[c] - virtual_mean) * virtual_factor
            total, count = total + weight[c] * abs(gap), count + weight[c]
    return total / count if count else -1.0


@inline
def _fill_ranks(gene: Floats, seen: Mask, rising: Ints, places: Ints, ranks: Floats) -> None:
    """Rank a gene's observed values among the conditions that have a place. Ties get their mean."""
    ordered, count = np.empty(len(ranks) + 1, np.int32), 0
    for column in rising:
        ordered[count] = column
        count += (places[column] >= 0) & seen[column]
    first = 0
    for last in range(count):
        if last + 1 == count or gene[ordered[last + 1]] != gene[ordered[last]]:
            for tied in range(first, last + 1):
                ranks[places[ordered[tied]]] = (first + last) / 2 + 1
            first = last + 1


@inline
def _rerank(ranks: Floats, gene: int, other_gaps: Ints, into: Floats) -> None:
    """A gene's ranks without the conditions that another lacks. Rank 0 marks a missing value."""
    for c in range(len(into)):
        into[c] = ranks[gene, c]
    for gap in other_gaps:
        gone = ranks[gene, gap]
        if gone > 0:
            for c in range(len(into)):
                above, tied = ranks[gene, c] > gone, ranks[gene, c] == gone
                into[c] -= np.float32(1 if above else 0.5 if tied else 0)
    for gap in other_gaps:
        into[gap] = 0


@inline
def _correlation(a: Floats, b: Floats) -> float:
    """The absolute correlation of two lines of ranks, which are 0 in the same places."""
    count = np.float32(0)
    for c in range(len(a)):
        count += np.float32(a[c] > 0)
    mean = np.float32((count + 1) / 2)
    ab = aa = bb = np.float32(0)
    for c in range(len(a)):
        x, y = (a[c] - mean, b[c] - mean) if a[c] > 0 else (np.float32(0), np.float32(0))
        ab, aa, bb = ab + x * y, aa + x * x, bb + y * y
    return abs(float(ab)) / np.sqrt(float(aa) * float(bb)) if aa > 0 and bb > 0 else -1.0


@kernel
def _spearman(ranks: Floats, n_columns: int, max_pairs: int) -> float:
    """Over all pairs, or `max_pairs` of them at even steps through the list of all."""
    n_genes = len(ranks)
    gaps = np.empty((n_genes, n_columns + 1), np.int32)
    n_gaps = np.zeros(n_genes, np.int32)
    for gene in range(n_genes):
        for c in range(n_columns):
            gaps[gene, n_gaps[gene]] = c
            n_gaps[gene] += ranks[gene, c] == 0
    a, b = np.empty(ranks.shape[1], np.float32), np.empty(ranks.shape[1], np.float32)
    n_pairs = n_genes * (n_genes - 1) // 2
    n_used, total, count = min(n_pairs, max_pairs), 0.0, 0
    for number in range(n_used):
        # Pair number d * n + i is gene i with the gene d + 1 places further round a circle.
        distance = number * n_pairs // n_used // n_genes
        first = number * n_genes // min(n_used, n_genes) % n_genes
        second = (first + distance + 1) % n_genes
        _rerank(ranks, first, gaps[second, : n_gaps[second]], a)
        _rerank(ranks, second, gaps[first, : n_gaps[first]], b)
        found = _correlation(a, b)
        if found >= 0:
            total, count = total + found, count + 1
    return total / count if count else -1.0


@kernel
def fill_measures(
    values: Floats,
    seen: Mask,
    rising: Ints,
    offsets: Ints,
    genes: Ints,
    conditions: Mask,
    max_pairs: int,
    found: Floats,
) -> None:
    """Each pattern's row of measures in the evaluator's order, but for the squared residue."""
    places, columns = np.empty(values.shape[1], np.int32), np.empty(values.shape[1], np.int32)
    for number in range(len(found)):
        rows, n_columns = genes[offsets[number] : offsets[number + 1]], 0
        for column in range(len(places)):
            columns[n_columns] = column
            places[column] = n_columns if conditions[number, column] else -1
            n_columns += conditions[number, column]
        found[number] = -1.0
        if len(rows) < 2 or n_columns < 2:
            continue
        block, turned = np.empty((2, len(rows), n_columns)), np.empty((2, n_columns, len(rows)))
        ranks = np.zeros((len(rows), 32 * -(-n_columns // 32)), np.float32)  # whole vectors
        for row, gene in enumerate(rows):
            for c in range(n_columns):
                block[0, row, c] = turned[0, c, row] = values[gene, columns[c]]
                block[1, row, c] = turned[1, c, row] = seen[gene, columns[c]]
            _fill_ranks(values[gene], seen[gene], rising[gene], places, ranks[row])
        row_means, column_means, mean = _means(block[0], block[1])
        found[number, 0], found[number, 2] = _spread(
            block[0], block[1], row_means, column_means, mean
        )
        found[number, 3] = _virtual_error(turned[0], turned[1], row_means)
        found[number, 4] = _virtual_error(block[0], block[1], column_means)
        found[number, 5] = _spearman(ranks, n_columns, max_pairs)
