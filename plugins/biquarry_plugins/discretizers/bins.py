"""Levels that split the whole range of values."""

import warnings
from abc import abstractmethod
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Discretizer, Levels
from biquarry.kit import Floats, Ints, row_quantiles

_MOST_ROUNDS = 100


class Bins(Discretizer):
    """Levels "1" to `n_levels`, from low to high. A value on a cut goes below it."""

    n_levels: int = Field(default=3, ge=2, le=100, description="The number of levels.")
    per: Literal["gene", "condition", "matrix"] = Field(
        default="gene", description="What gets cut points of its own."
    )

    @abstractmethod
    def cuts(self, lines: Floats) -> Floats:
        """For each row, `n_levels` - 1 rising cut points."""

    def discretize(self, data: Dataset) -> Levels:
        lines, names = {
            "gene": (data.values, data.genes),
            "condition": (data.values.T, data.conditions),
            "matrix": (data.values.reshape(1, -1), pd.Index(["all"])),
        }[self.per]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty lines
            cuts = self.cuts(lines)
        codes = _binned(lines, cuts)
        codes = codes.T if self.per == "condition" else codes.reshape(data.values.shape)
        table = pd.DataFrame(cuts, names, [f"{n}|{n + 1}" for n in range(1, self.n_levels)])
        return Levels([str(n + 1) for n in range(self.n_levels)], codes, cuts=table)

    def _shares(self) -> Floats:
        return np.arange(1, self.n_levels) / self.n_levels


class EqualWidth(Bins):
    """Bins of equal width between the lowest and the highest value."""

    name = "equal-width"

    def cuts(self, lines: Floats) -> Floats:
        low, high = (f(lines, axis=1, keepdims=True) for f in (np.nanmin, np.nanmax))
        return np.asarray(low + (high - low) * self._shares())


class EqualFrequency(Bins):
    """Bins with equally many values, as far as ties allow."""

    name = "equal-frequency"

    def cuts(self, lines: Floats) -> Floats:
        cuts = row_quantiles(lines, self._shares())
        highest = np.nanmax(lines, axis=1, keepdims=True)
        # Where many values tie for the highest, a cut on them would have nothing above it.
        second = np.fmax.reduce(np.where(lines < highest, lines, np.nan), axis=1, keepdims=True)
        return np.sort(np.where(cuts == highest, np.fmin((second + highest) / 2, cuts), cuts))


class KMeans(Bins):
    """Bins around the centres that k-means finds, from a start at even quantiles."""

    name = "kmeans"

    def cuts(self, lines: Floats) -> Floats:
        centres = row_quantiles(lines, (np.arange(self.n_levels) + 0.5) / self.n_levels)
        # Ties can put two starts on one value, and k-means would never part them.
        tied = (np.diff(centres) == 0).any(axis=1)
        centres[tied] = np.linspace(
            np.nanmin(lines[tied], 1), np.nanmax(lines[tied], 1), self.n_levels
        ).T
        moving = np.flatnonzero(~np.isnan(centres[:, 0]))
        for _ in range(_MOST_ROUNDS):
            values, before = lines[moving], centres[moving]
            codes = _binned(values, (before[:, 1:] + before[:, :-1]) / 2)
            means = [np.mean(values, axis=1, where=codes == code) for code in range(self.n_levels)]
            centres[moving] = np.where(np.isnan(means).T, before, np.transpose(means))
            if not len(moving := moving[(centres[moving] != before).any(axis=1)]):
                break
        return np.asarray((centres[:, 1:] + centres[:, :-1]) / 2)


def _binned(lines: Floats, cuts: Floats) -> Ints:
    codes: Ints = -np.isnan(lines).astype(np.int8)
    for cut in cuts.T:
        codes += lines > cut[:, None]
    return codes
