"""Steps that treat each gene by its own mean or standard deviation."""

import numpy as np
import pandas as pd

from biquarry import Dataset, Transform
from biquarry.kit import Floats, varies


def as_column(learnt: pd.Series) -> Floats:
    """A number for each gene, shaped to combine with a genes x samples array."""
    return learnt.to_numpy(float)[:, None]


class ByMean(Transform):
    """A step that learns each gene's mean, or 0 for a gene without values."""

    def fit(self, data: Dataset) -> pd.Series:
        return pd.Series(np.nan_to_num(data.matrix.means("gene")), data.genes)


class Center(ByMean):
    """Subtracts each gene's mean."""

    name = "center"

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        return data.with_values(data.values - as_column(learnt))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "centred each gene"


class Impute(ByMean):
    """Fills each missing value with its gene's mean."""

    name = "impute"

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        return data.with_values(np.where(np.isnan(data.values), as_column(learnt), data.values))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "filled missing values with their gene's mean"


class Scale(Transform):
    """Divides each gene by its standard deviation. `zscore` stands for `center,scale`."""

    name = "scale"

    def fit(self, data: Dataset) -> pd.Series:
        deviations = np.sqrt(data.matrix.variances("gene"))
        return pd.Series(
            np.where(varies(data.values) & (deviations > 0), deviations, 1), data.genes
        )

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        return data.with_values(data.values / as_column(learnt))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "scaled each gene to unit variance"
