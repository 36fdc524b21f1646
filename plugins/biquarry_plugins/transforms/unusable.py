"""Steps for values and samples that hold no measurement."""

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Transform, examples


class ZerosAsMissing(Transform):
    """Makes each zero a missing value, as it is where 0 means "not quantified"."""

    name = "zeros-missing"

    def apply(self, data: Dataset, learnt: None) -> Dataset:
        return data.with_values(np.where(data.values == 0, np.nan, data.values))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return f"took {np.mean(before.values == 0):.1%} of the values, the zeros, as missing"


class DropEmptySamples(Transform):
    """Leaves out samples that have no values or only zeros, or almost no reads."""

    name = "drop-empty-samples"

    min_depth: float = Field(
        default=0,
        ge=0,
        lt=1,
        description="For counts: the least total, as a share of the median sample's.",
    )

    def fit(self, data: Dataset) -> pd.Series | None:
        """Each gene's share of the least total, so that new samples may lack some genes."""
        if not self.min_depth:
            return None
        totals = data.matrix.sums("sample")
        least = self.min_depth * np.median(totals) / (totals.sum() or 1)
        return pd.Series(least * data.matrix.sums("gene"), data.genes)

    def apply(self, data: Dataset, learnt: pd.Series | None) -> Dataset:
        if learnt is None:
            is_kept = np.any((data.values > 0) | (data.values < 0), axis=0)
        else:
            is_kept = data.matrix.sums("sample") > learnt.sum()
        return data if is_kept.all() else data.take(columns=is_kept)

    def summary(self, before: Dataset, after: Dataset) -> str:
        names = before.conditions.difference(after.conditions, sort=False)
        what = "almost no reads" if self.min_depth else "no values"
        return f"left out {examples(names, 20)} ({len(names):,} with {what})"
