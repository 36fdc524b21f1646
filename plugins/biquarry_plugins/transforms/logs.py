"""Logarithms."""

from typing import ClassVar

import numpy as np
import pandas as pd

from biquarry import Dataset, InputError, Transform
from biquarry_plugins.transforms.genewise import as_column


class Log2(Transform):
    """Takes log2(x). In new samples, a value without a log becomes missing."""

    name = "log2"
    offset: ClassVar[int] = 0

    def fit(self, data: Dataset) -> pd.Series:
        if (has_no_log := data.values <= -self.offset).any():
            raise InputError(
                f"The step {self.name} meets the value {data.values[has_no_log][0]:g}, and it has "
                "no log. Use asinh."
            )
        return pd.Series(self.offset, data.genes, float)

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        shifted = data.values + self.offset
        shifted[shifted <= 0] = np.nan
        return data.with_values(np.log2(shifted, out=shifted))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return f"took log2({self.offset} + x)" if self.offset else "took log2"


class Log2p1(Log2):
    """Takes log2(1 + x)."""

    name = "log2p1"
    offset = 1


class Log2p4(Log2):
    """Takes log2(4 + x). With only 1 added, the logs of low counts follow the library's size."""

    name = "log2p4"
    offset = 4


class Asinh(Transform):
    """Takes a log that is smooth at zero: asinh(x / c) / ln 2.

    c is the size of values that mean nothing: the median size of the negative ones, or else the 1%
    quantile of the positive ones. It needs no floor, whose ties miners would report as patterns.
    """

    name = "asinh"

    def fit(self, data: Dataset) -> pd.Series:
        values = data.values
        negative, positive = -values[values < 0], values[values > 0]
        lowest = np.quantile(positive, 0.01) if len(positive) else 1
        noise = np.median(negative) if len(negative) > 0.001 * values.size else lowest
        return pd.Series(float(noise), data.genes)

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        return data.with_values(np.arcsinh(data.values / as_column(learnt)) / np.log(2))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "took a log that is smooth at zero (asinh)"
