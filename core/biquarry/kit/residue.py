"""The mean squared residue (Cheng and Church 2000): how far a block is from an additive one."""

import numpy as np

from biquarry.model.arrays import Bits, Floats
from biquarry.model.pattern_set import PatternSet


def squared_residues(patterns: PatternSet, values: Floats, missing: Bits | None = None) -> Floats:
    """Each pattern's mean squared residue, without its error cells.

    `values` must hold no NaN. `missing` has a row of bits for each gene, for cells to leave out.
    """
    from biquarry.kit.residue_kernels import fill_residues

    errors: Bits | None = patterns.error_bits
    if errors is None:
        errors = np.zeros((len(patterns.gene_rows), patterns.condition_bits.shape[1]), np.uint64)
    if missing is not None:
        errors = errors | missing[patterns.gene_rows]
    residues = np.empty(len(patterns))
    rows = patterns.gene_rows.astype(np.int32, copy=False)
    fill_residues(values, patterns.offsets, rows, patterns.condition_bits, errors, residues)
    return residues
