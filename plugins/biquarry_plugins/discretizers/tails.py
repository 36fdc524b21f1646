"""Levels for the high and the low values only. Those in between have none."""

import warnings
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from biquarry import Dataset, Discretizer, Levels
from biquarry.kit import varies

Sides = Literal["high", "low", "both"]


class Threshold(Discretizer):
    """One cut for the whole matrix: a value, or a quantile.

    An entry on the cut counts, unless it is the median. In a matrix of 0 and 1, the ones are high.
    """

    name = "threshold"

    value: float | None = Field(
        default=None,
        description="High is at least this. With both sides, low is at most minus this.",
    )
    quantile: float = Field(
        default=0.9, gt=0, lt=1, description="Without a value: high from here, low up to 1 - this."
    )
    sides: Sides = Field(default="high", description="The levels to give.")

    @model_validator(mode="after")
    def _sides_are_apart(self) -> Self:
        if self.sides == "both" and (
            self.quantile <= 0.5 if self.value is None else self.value <= 0
        ):
            raise ValueError("both sides need a value above 0, or a quantile above 0.5")
        return self

    def discretize(self, data: Dataset) -> Levels:
        values, sides = data.values, self.sides
        if self.value is not None:
            low, high = self.value * (-1 if sides == "both" else 1), self.value
        elif not ((values != 0) & (values != 1) & ~np.isnan(values)).any():
            low, high, sides = 0, 1, "low" if sides == "low" else "high"
        else:
            seen = values[~np.isnan(values)]
            low, middle, high = np.quantile(seen, [1 - self.quantile, 0.5, self.quantile])
            # In sparse data the quantile is the commonest value, which is neither high nor low.
            if self.quantile > 0.5:
                high = seen[seen > middle].min(initial=np.inf) if high == middle else high
                low = seen[seen < middle].max(initial=-np.inf) if low == middle else low
        return _tails(
            data, pd.DataFrame({"low": [low], "high": [high]}, ["all"], dtype=float), sides
        )


class ZScore(Discretizer):
    """High and low by each gene's own mean and standard deviation."""

    name = "zscore"

    cut: float = Field(default=1.0, gt=0, description="Standard deviations from the mean.")
    sides: Sides = Field(default="both", description="The levels to give.")

    def discretize(self, data: Dataset) -> Levels:
        values = data.values
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
            mean = np.nanmean(values, axis=1)
            reach = self.cut * np.nanstd(values, axis=1)
        reach[~varies(values)] = np.nan
        return _tails(
            data, pd.DataFrame({"low": mean - reach, "high": mean + reach}, data.genes), self.sides
        )


def _tails(data: Dataset, cuts: pd.DataFrame, sides: Sides) -> Levels:
    names = ["low", "high"] if sides == "both" else [str(sides)]
    codes = np.full(data.values.shape, -1, np.int8)
    for code, name in enumerate(names):
        beyond = np.less_equal if name == "low" else np.greater_equal
        codes[beyond(data.values, cuts[[name]].to_numpy())] = code
    return Levels(names, codes, cuts=cuts[names])
