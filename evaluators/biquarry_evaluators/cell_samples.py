"""Samples of single cells, for the measures that need a dense matrix."""

from dataclasses import replace

import numpy as np

from biquarry import Dataset, PatternSet
from biquarry.kit import Ints, Mask, pack, unpack


def spread(count: int, most: int) -> Mask:
    """Which of `count` items an even sample of at most `most` holds."""
    return np.asarray(np.arange(count) % (max(count - 1, 0) // most + 1) == 0)


def in_cells(patterns: PatternSet, data: Dataset, cells: Ints) -> tuple[PatternSet, Dataset]:
    """The patterns and the data, in these cells and in the patterns' genes."""
    genes, rows = np.unique(patterns.gene_rows, return_inverse=True)
    part, inside = data.take(genes, cells), unpack(patterns.condition_bits, len(data.conditions))
    return replace(
        patterns,
        genes=part.genes,
        conditions=part.conditions,
        gene_rows=rows.astype(patterns.gene_rows.dtype),
        condition_bits=pack(inside[:, cells]),
        condition_columns={},
        error_bits=None,
    ), part
