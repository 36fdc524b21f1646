"""The coherence measures, computed on one pattern's submatrix at a time.

A missing entry has the value 0 and the weight 0, and every other entry has the weight 1. A measure
that is undefined is given as -1.
"""

import numpy as np

from biquarry.kit import Floats, Ints, Mask, inline, kernel


@inline
def _means(entries: Floats, weights: Floats) -> tuple[Floats, Floats, float]:
    """The mean of each row, of each column, and of all entries."""
    n_rows, n_columns = entries.shape
    rows = np.empty(n_rows)
    columns = np.zeros(n_columns)
    counts = np.zeros(n_columns)
    total = count = 0.0
    for row in range(n_rows):
        row_sum = row_count = 0.0
        for c in range(n_columns):
            row_sum, row_count = row_sum + entries[row, c], row_count + weights[row, c]
            columns[c], counts[c] = columns[c] + entries[row, c], counts[c] + weights[row, c]
        rows[row] = row_sum / max(row_count, 1.0)
        total, count = total + row_sum, count + row_count
    for c in range(n_columns):
        columns[c] /= max(counts[c], 1.0)
    return rows, columns, total / max(count, 1.0)


@inline
def _spread(
    entries: Floats, weights: Floats, rows: Floats, columns: Floats, mean: float
) -> tuple[float, float]:
    """The variance, and the scaling residue (Mukhopadhyay et al. 2009) where it is defined."""
    squares = count = residues = n_defined = 0.0
    for row in range(len(rows)):
        for c in range(len(columns)):
            expected, weight = rows[row] * columns[c], weights[row, c]
            defined = weight * (expected != 0)
            squares += weight * (entries[row, c] - mean) ** 2
            residues += (
                defined * (1 - entries[row, c] * mean / (expected if expected else 1.0)) ** 2
            )
            count, n_defined = count + weight, n_defined + defined
    return squares / count if count else -1.0, residues / n_defined if n_defined else -1.0


@inline
def _standardising(line: Floats, weights: Floats) -> tuple[float, float]:
    """The mean of a row, and 1 over its standard deviation, or 0 if the row is constant."""
    total = count = squares = 0.0
    for c in range(len(line)):
        total, count = total + weights[c] * line[c], count + weights[c]
    mean = total / max(count, 1.0)
    for c in range(len(line)):
        squares += weights[c] * (line[c] - mean) ** 2
    return mean, np.sqrt(count / squares) if squares > 1e-24 * count * mean * mean else 0.0


@kernel
def _virtual_error(entries: Floats, weights: Floats, virtual: Floats) -> float:
    """The mean distance of each standardised row from the standardised mean row (Pontes 2010)."""
    total = count = 0.0
    for row in range(len(entries)):
        line, weight = entries[row], weights[row]
        mean, factor = _standardising(line, weight)
        virtual_mean, virtual_factor = _standardising(virtual, weight)
        for c in range(len(line)):
            gap = (line[c] - mean) * factor - (virtual[c] - virtual_mean) * virtual_factor
            total, count = total + weight[c] * abs(gap), count + weight[c]
    return total / count if count else -1.0


@inline
def _fill_ranks(gene: Floats, seen: Mask, rising: Ints, places: Ints, ranks: Floats) -> None:
    """Rank a gene's observed values in the pattern's conditions. Ties get their mean rank.

    `rising` lists all conditions in rising order of the gene's values. `places` gives each
    condition's position in the pattern, or -1 if it is outside.
    """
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
    """Rank a gene again, without the conditions `other_gaps` in which another gene is missing.

    The ranks are written to `into`. Rank 0 marks a missing value.
    """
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
    """The absolute correlation of two genes' ranks, which are 0 (missing) in the same places."""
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
    """The mean absolute Spearman correlation over pairs of genes.

    If there are more than `max_pairs` pairs, that many are taken, evenly spread among them.
    """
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
        # With the genes in a circle, each pair is a first gene and a distance to the second.
        # The pairs that are used are spread evenly over both.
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
    """Fill a row of `found` for each pattern, in the order of `Coherence.measures`.

    Column 1, the mean squared residue, is left to the caller. `seen` marks the values that are not
    missing, and `rising` sorts each gene's values. Pattern i has the genes
    `genes[offsets[i]:offsets[i + 1]]` and the conditions marked in `conditions[i]`.
    """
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
        # Layer 0 holds the values, and layer 1 their weights.
        block = np.empty((2, len(rows), n_columns))
        transposed = np.empty((2, n_columns, len(rows)))
        # Rows are padded to a multiple of 32, so that loops over them use whole SIMD vectors.
        ranks = np.zeros((len(rows), 32 * -(-n_columns // 32)), np.float32)
        for row, gene in enumerate(rows):
            for c in range(n_columns):
                block[0, row, c] = transposed[0, c, row] = values[gene, columns[c]]
                block[1, row, c] = transposed[1, c, row] = seen[gene, columns[c]]
            _fill_ranks(values[gene], seen[gene], rising[gene], places, ranks[row])
        row_means, column_means, mean = _means(block[0], block[1])
        found[number, 0], found[number, 2] = _spread(
            block[0], block[1], row_means, column_means, mean
        )
        found[number, 3] = _virtual_error(transposed[0], transposed[1], row_means)
        found[number, 4] = _virtual_error(block[0], block[1], column_means)
        found[number, 5] = _spearman(ranks, n_columns, max_pairs)
