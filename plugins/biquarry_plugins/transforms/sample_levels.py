"""Each sample's overall level, such as an array's brightness, on a log scale.

The model is value = gene's reference + sample's level + rest. It is fitted by least trimmed squares
over genes (Rousseeuw and Van Driessen 2006): the levels are medians over the half of the genes
that vary least once the levels are removed. A module of up to half of the genes is thus kept out
of the estimate, where it would pull a plain median along.
"""

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Transform
from biquarry.kit import Floats, Mask, row_quantiles, varies

FEWEST_GENES = 20  # with fewer, a sample's level cannot be told from a module
_ROUNDS = 4  # the choice of genes hardly changes after the second
_MOST = 2 / 3  # of the genes must share the levels, where there may be none
_MOST_GENES = 4000  # the median of half of these is within 0.03 standard deviations


class CenterSamples(Transform):
    """Subtracts each sample's level: its median distance from the references of stable genes.

    The stable genes are the half that vary least, so that a large module does not pass for a
    level. Values on a floor, such as log(0 + 1), stay there, and constant genes stay constant. With
    under 20 genes to go by, nothing is done.
    """

    name = "center-samples"

    tolerance: float = Field(
        default=0,
        ge=0,
        description="Do nothing if the levels' spread is under this share of a typical gene's, "
        "or, with any tolerance, if they steady under two thirds of the genes.",
    )

    def fit(self, data: Dataset) -> pd.DataFrame:
        """Each stable gene's `reference`, whether a gene `varies`, and the matrix's `floor`."""
        references = np.full(len(data.genes), np.nan)
        by_id = data.genes.argsort()
        lowest, is_varying = np.fmin.reduce(data.values, None), varies(data.values)
        is_floored = np.count_nonzero(data.values == lowest, axis=1) > 1
        rows = by_id[(is_varying & ~is_floored)[by_id]]
        if len(rows) >= FEWEST_GENES:
            logs = data.values[rows := rows[:: len(rows) // _MOST_GENES + 1]]
            own = stable_references(logs)
            levels = levels_of(logs, own)
            before, after = (np.nanstd(own, axis=1) for own in (logs, logs - levels))
            is_large = levels.std() >= self.tolerance * np.median(after)
            if not self.tolerance or (is_large and np.mean(after < before) > _MOST):
                references[rows] = own
        floor = lowest if is_floored.any() else np.nan
        learnt = {"reference": references, "varies": is_varying, "floor": floor}
        return pd.DataFrame(learnt, data.genes, dtype=float)

    def apply(self, data: Dataset, learnt: pd.DataFrame) -> Dataset:
        if learnt["reference"].isna().all():
            return data
        values = data.values - levels_of(data.values, learnt["reference"].to_numpy(float))
        # Shifted, equal values would all follow the levels, and pass for a module.
        if not np.isnan(floor := learnt["floor"].max()):
            np.maximum(values, floor, out=values)
        is_fixed = (data.values <= floor) | (learnt[["varies"]] == 0).to_numpy()
        np.copyto(values, data.values, where=is_fixed)
        return data.with_values(values)

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "removed each sample's overall level"


def stable_references(logs: Floats) -> Floats:
    """The mean of each stable row once the levels are removed, and NaN for the other rows."""
    references = _observed_means(logs)
    for _ in range(_ROUNDS):
        levels = levels_of(logs, references)
        rest = logs - (levels - levels.mean())
        references = _observed_means(rest)
        references[~_is_stable(rest - references[:, None])] = np.nan
    return references


def levels_of(logs: Floats, references: Floats) -> Floats:
    """Each sample's median distance from the references, or 0 if it has none of those rows."""
    is_used = ~np.isnan(references)
    if not is_used.any():
        return np.zeros(logs.shape[1])
    distances = logs[is_used] - references[is_used, None]
    return np.asarray(np.nan_to_num(row_quantiles(distances.T.copy(), np.array([0.5]))[:, 0]))


def _is_stable(residuals: Floats) -> Mask:
    """The half of the rows with least variance. A row with few values gets a pessimistic one."""
    n_observed = np.count_nonzero(~np.isnan(residuals), axis=1)
    variances = np.nansum(residuals**2, axis=1) / np.maximum(n_observed - 1, 1)
    variances[n_observed <= n_observed.max() / 3] = np.inf
    return np.asarray(variances <= np.sort(variances)[: max(len(variances) // 2, FEWEST_GENES)][-1])


def _observed_means(values: Floats) -> Floats:
    n_observed = np.count_nonzero(~np.isnan(values), axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(n_observed, n_observed, np.nan))
