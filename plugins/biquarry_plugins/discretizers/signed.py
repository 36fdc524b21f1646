"""Levels for going up and going down. The first level is the opposite of the last, and so on."""

import warnings

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Discretizer, Levels, Needs
from biquarry.kit import row_quantiles


class Qualitative(Discretizer):
    """Up and down beyond an even band around each gene's median, in ranks of equal size.

    The band reaches to the nearer of the quantiles q and 1 - q. Rank 1 is the most extreme.
    """

    name = "qualitative"
    paper = "Li et al. 2009"

    q: float = Field(default=0.06, gt=0, lt=0.5, description="The share in the shorter tail.")
    ranks: int = Field(default=1, ge=1, le=50, description="Levels on each side.")

    def discretize(self, data: Dataset) -> Levels:
        values = data.values
        low, median, high = row_quantiles(values, np.array([self.q, 0.5, 1 - self.q])).T
        reach = np.minimum(median - low, high - median)
        cuts = pd.DataFrame({"down": median - reach, "up": median + reach}, data.genes)
        codes = np.full(values.shape, -1, np.int8)
        for sign in (-1, 1):
            beyond = sign * (values - median[:, None]) > reach[:, None]
            rank = np.zeros(values.shape, np.int8)
            if self.ranks > 1:
                tail = np.where(beyond, sign * values, np.nan)
                for border in row_quantiles(tail, np.arange(1, self.ranks) / self.ranks).T:
                    rank += tail < border[:, None]
            codes[beyond] = (rank if sign < 0 else 2 * self.ranks - 1 - rank)[beyond]
        numbers = [f" {rank}" for rank in range(1, self.ranks + 1)] if self.ranks > 1 else [""]
        names = [f"down{n}" for n in numbers] + [f"up{n}" for n in reversed(numbers)]
        return Levels(names, codes, cuts=cuts)


class Trend(Discretizer):
    """Down, level or up, for the step from each condition to the next."""

    name = "trend"

    cut: float = Field(
        default=0.5, ge=0, description="A level step is at most this many standard deviations."
    )

    def requirements(self) -> Needs:
        return Needs.ORDERED

    def discretize(self, data: Dataset) -> Levels:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
            reach = self.cut * np.nanstd(data.values, axis=1, keepdims=True)
        steps = np.diff(data.values, axis=1, prepend=np.nan)
        codes = np.where(np.isnan(steps), -1, 1 + (steps > reach) - (steps < -reach))
        cuts = pd.DataFrame(np.hstack([-reach, reach]), data.genes, ["down", "up"])
        return Levels(["down", "level", "up"], codes.astype(np.int8), cuts=cuts, of_steps=True)
