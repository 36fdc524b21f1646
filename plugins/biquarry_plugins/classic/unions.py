"""Telling a block from the union of two blocks that share some conditions."""

import numpy as np

from biquarry.kit import Floats, Mask

_INSIDE = 0.9  # the share of a part's genes that the whole must have


def better_part(rows: Mask, scores: Floats, whole: int) -> int:
    """The better of two disjoint parts of a block that score more apart, or else the block.

    `rows` is blocks x genes.
    """
    parts = np.flatnonzero(rows[:, rows[whole]].sum(axis=1) >= _INSIDE * rows.sum(axis=1))
    members = rows[np.ix_(parts, rows[whole])].astype(np.float32)
    apart = np.add.outer(scores[parts], scores[parts]) * (members @ members.T == 0)
    if apart.max() <= max(scores[whole], 0):
        return whole
    return int(max(parts[[*np.unravel_index(apart.argmax(), apart.shape)]], key=scores.take))
