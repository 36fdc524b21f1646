"""How the preparation and the miners tell kinds of data apart."""

import numpy as np

from biquarry.model.dataset import Dataset

LARGEST_LOG = 30
"""A larger value is not a log, since 2 to this power is beyond any count or intensity."""
MANY_CELLS = 200
"""From so many samples on, shallow counts that are mostly zero are taken for single cells."""


def may_be_cells(data: Dataset, filled: float = 0.5) -> bool:
    """Whether there are many samples, with values that are mostly zero and else positive.

    Parameters
    ----------
    data : Dataset
        As read, or as prepared. Genes that are always zero do not count.
    filled : float
        The share of the values that are above zero must be less than this.

    Returns
    -------
    bool

    Examples
    --------
    >>> may_be_cells(bq.Dataset(np.eye(300), range(300), range(300)))
    True
    """
    matrix, n_samples = data.matrix, len(data.conditions)
    if n_samples < MANY_CELLS or matrix.extent[0] != 0 or not matrix.is_complete:
        return False
    detected = matrix.n_positive("gene")
    return bool(detected.sum() < filled * np.count_nonzero(detected) * n_samples)
