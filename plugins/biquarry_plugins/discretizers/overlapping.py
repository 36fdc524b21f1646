"""Levels that overlap, so that a value near a border does not fall on one side by chance."""

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Discretizer, Levels
from biquarry.kit import Floats, Ints

_PARTS = "The overlapping parts of equal width. A value under half a width from a border gets both."


class Gap(Discretizer):
    """Each sample is cut at its widest gaps, and its fullest interval into overlapping parts.

    Choi et al. 2008. One outlier moves all of a sample's borders, unlike with `shared`.
    """

    name = "gap"

    t: int = Field(default=5, ge=1, le=50, description="The intervals between the widest gaps.")
    s: int = Field(default=4, ge=1, le=50, description=_PARTS)

    def discretize(self, data: Dataset) -> Levels:
        n_levels = self.t + self.s - 1
        first, second = np.full((2, *data.values.shape), -1, np.int8)
        cuts = np.full((len(data.conditions), n_levels - 1), np.nan)
        for column, values in enumerate(data.values.T):
            if (seen := ~np.isnan(values)).any():
                first[seen, column], second[seen, column], borders = self._sample(values[seen])
                cuts[column, : len(borders)] = borders
        return _levels(first, second, cuts, data.conditions)

    def _sample(self, values: Floats) -> tuple[Ints, Ints, Floats]:
        distinct = np.unique(values)
        widest = np.sort(np.argsort(-np.diff(distinct), kind="stable")[: self.t - 1])
        gaps = (distinct[widest] + distinct[widest + 1]) / 2
        interval = np.searchsorted(gaps, values)
        fullest = np.bincount(interval).argmax()
        inside = values[interval == fullest]
        first = interval + (self.s - 1) * (interval > fullest)
        second = np.full(len(values), -1)
        lower, upper, borders = _parts(inside, inside.min(), inside.max(), self.s)
        first[interval == fullest] = fullest + lower
        second[interval == fullest] = np.where(upper > lower, fullest + upper, -1)
        return first, second, np.sort(np.concatenate([gaps, borders]))


class Shared(Discretizer):
    """One set of cuts for all samples: overlapping parts of the central values, and two tails."""

    name = "shared"

    s: int = Field(default=4, ge=1, le=50, description=_PARTS)
    central: float = Field(default=0.99, gt=0, le=1, description="The share between the tails.")

    def discretize(self, data: Dataset) -> Levels:
        values, tail = data.values, (1 - self.central) / 2
        seen = values[~np.isnan(values)]
        low, high = np.quantile(seen, [tail, 1 - tail]) if len(seen) else (0, 0)
        lower, upper, borders = _parts(np.nan_to_num(values), low, high, self.s)
        inside = (values >= low) & (values <= high)
        first = np.select([inside, values < low, values > high], [1 + lower, 0, self.s + 1], -1)
        second = np.where(inside & (upper > lower), 1 + upper, -1)
        return _levels(first, second, np.array([[low, *borders, high]]), pd.Index(["all"]))


def _parts(values: Floats, low: float, high: float, count: int) -> tuple[Ints, Ints, Floats]:
    """Each value's lower and upper part, which are the same away from borders, and the borders."""
    width = (high - low) / count
    from_first_centre = np.clip((values - low) / (width or 1) - 0.5, 0, count - 1).round(12)
    lower, upper = (f(from_first_centre).astype(np.int8) for f in (np.floor, np.ceil))
    return lower, upper, low + width * np.arange(1, count)


def _levels(first: Ints, second: Ints, cuts: Floats, names: pd.Index) -> Levels:
    count = cuts.shape[1] + 1
    table = pd.DataFrame(cuts, names, [f"{n}|{n + 1}" for n in range(1, count)])
    return Levels([str(n + 1) for n in range(count)], first, second, table)
