"""Small statistics that several evaluators use."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biquarry.kit import Floats

ALPHA = 0.05


def share(flags: ArrayLike) -> float:
    """The share that are true, and 0 of none."""
    return float(np.mean(np.asarray(flags))) if np.size(flags) else 0.0


def empirical_p(observed: Floats, by_chance: Floats) -> Floats:
    """How often chance scores at least as high, with the observation counted among the draws."""
    below = np.searchsorted(np.sort(by_chance), observed - 1e-9 * np.abs(observed))
    return np.asarray((1 + len(by_chance) - below) / (1 + len(by_chance)))


def pattern_table(columns: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """A table with a row for each pattern."""
    return pd.DataFrame(dict(columns)).rename_axis("pattern")
