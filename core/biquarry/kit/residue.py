"""The mean squared residue (Cheng and Church 2000): how far a block is from an additive one.

MSR = mean over the block of (x[i, j] - mean of row i - mean of column j + mean of block)^2
"""

import numpy as np

from biquarry.model.arrays import Bits, Floats
from biquarry.model.pattern_set import PatternSet


def squared_residues(patterns: PatternSet, values: Floats, missing: Bits | None = None) -> Floats:
    """Compute each pattern's mean squared residue, leaving out the entries that are its errors.

    Parameters
    ----------
    patterns : PatternSet
        The patterns.
    values : array of float
        Genes x conditions, in the order of the patterns' ids. It must hold no NaN.
    missing : array of uint64, optional
        Further entries to leave out, as `pack` gives them for a mask of genes x conditions.

    Returns
    -------
    array of float
        One residue for each pattern.

    Examples
    --------
    >>> from biquarry import kit
    >>> found = [bq.Pattern(list("ab"), list("xy")), bq.Pattern(list("cd"), list("xy"))]
    >>> patterns = bq.PatternSet.of(found, pd.Index(list("abcd")), pd.Index(list("xy")))
    >>> kit.squared_residues(patterns, np.array([[1.0, 2], [5, 6], [0, 2], [2, 0]]))
    array([0., 1.])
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
