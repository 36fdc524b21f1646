"""Logs of single cells' counts, in which zeros stay zeros."""

from functools import partial

import numpy as np
import pandas as pd

from biquarry import Dataset, InputError, Transform
from biquarry.kit import Floats, Ints


class LogUmi(Transform):
    """ln(1 + count / size), where a cell's size is its total over the median total.

    The matrix stays sparse.
    """

    name = "log-umi"
    paper = "Ahlmann-Eltze and Huber 2023, Nat Methods 20:665"

    def fit(self, data: Dataset) -> pd.Series:
        """Each gene's share of the median total, so that new cells may lack some genes."""
        totals = data.matrix.sums("sample")
        median = np.median(totals[totals > 0]) if (totals > 0).any() else 0
        return pd.Series(median * data.matrix.sums("gene") / (totals.sum() or 1), data.genes)

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        if data.matrix.extent[0] < 0 or not data.matrix.is_complete:
            raise InputError("The step log-umi needs counts, with no negative or missing value.")
        totals = data.matrix.sums("sample")
        factors = (learnt.sum() / np.where(totals > 0, totals, 1)).astype(np.float32)
        return data.with_values(data.matrix.mapped(partial(_logged, factors)))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "scaled each cell to the median total, took ln(1 + x)"


def _logged(factors: Floats, counts: Floats, genes: Ints, cells: Ints) -> Floats:
    logs = factors[cells]
    return np.log1p(np.multiply(logs, counts, out=logs, casting="same_kind"), out=logs)
