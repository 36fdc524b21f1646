"""The mean squared residue (Cheng and Church 2000): how far a block is from an additive one."""

import numpy as np

from biquarry.model.arrays import Bits, Floats
from biquarry.model.pattern_set import PatternSet


def squared_residues(patterns: PatternSet, values: Floats) -> Floats:
    """Each pattern's mean squared residue, without its error cells. `values` must hold no NaN."""
    from biquarry.kit.residue_kernels import fill_residues

    errors: Bits | None = patterns.error_bits
    if errors is None:
        errors = np.zeros((len(patterns.gene_rows), patterns.condition_bits.shape[1]), np.uint64)
    residues = np.empty(len(patterns))
    rows = patterns.gene_rows.astype(np.int32, copy=False)
    fill_residues(values, patterns.offsets, rows, patterns.condition_bits, errors, residues)
    return residues
