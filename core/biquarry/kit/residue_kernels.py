"""The kernel of residue.py."""

import numpy as np

from biquarry.kit.jit import inline, kernel
from biquarry.model.arrays import Bits, Floats, Ints


@inline
def _has(bits: Bits, row: int, column: np.uint64) -> bool:
    return bool(bits[row, column >> np.uint64(6)] >> (column & np.uint64(63)) & np.uint64(1))


@kernel
def fill_residues(
    values: Floats, offsets: Ints, genes: Ints, conditions: Bits, ignored: Bits, residues: Floats
) -> None:
    """Each pattern's mean squared residue, with all means taken over the entries not ignored."""
    most_genes = 0
    for number in range(len(residues)):
        most_genes = max(most_genes, offsets[number + 1] - offsets[number])
    width = values.shape[1]
    columns = np.empty(width + 1, np.uint64)
    entries, counted = np.empty((most_genes, width)), np.empty((most_genes, width))
    row_means, column_means, column_counts = np.empty(most_genes), np.empty(width), np.empty(width)
    for number in range(len(residues)):
        first, n_rows, n_columns = offsets[number], offsets[number + 1] - offsets[number], 0
        for column in range(width):
            columns[n_columns] = column
            n_columns += _has(conditions, number, np.uint64(column))
        for c in range(n_columns):
            column_means[c] = column_counts[c] = 0.0
        total = n_entries = 0.0
        for row in range(n_rows):
            gene, row_sum, row_count = genes[first + row], 0.0, 0.0
            for c in range(n_columns):
                counted[row, c] = not _has(ignored, first + row, columns[c])
                entries[row, c] = values[gene, columns[c]] * counted[row, c]
            for c in range(n_columns):
                row_sum += entries[row, c]
                row_count += counted[row, c]
                column_means[c] += entries[row, c]
                column_counts[c] += counted[row, c]
            row_means[row] = row_sum / max(row_count, 1.0)
            total, n_entries = total + row_sum, n_entries + row_count
        n_entries = max(n_entries, 1.0)
        for c in range(n_columns):
            column_means[c] = column_means[c] / max(column_counts[c], 1.0) - total / n_entries
        squares = 0.0
        for row in range(n_rows):
            row_mean = row_means[row]
            for c in range(n_columns):
                squares += counted[row, c] * (entries[row, c] - row_mean - column_means[c]) ** 2
        residues[number] = squares / n_entries
