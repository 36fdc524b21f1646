"""Choosing a point of a miner's grid for each case, from other cases."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry.harness.results.ranking import Scores
from biquarry.model.arrays import Ints


class Choices(NamedTuple):
    """For each case, the position of its grid point, and the words for where it was chosen."""

    points: Ints
    where: list[str]
    from_earlier: Ints
    """The point that only the earlier of those cases would choose, or -1 if there are none."""


def on_tuning_data(ranks: pd.DataFrame, n_cases: int) -> Choices:
    """The one point with the best mean rank in the datasets for tuning."""
    points = np.full(n_cases, ranks.sum().argmin())
    return Choices(points, ["the datasets for tuning"] * n_cases, points)


def on_other_cases(ranks: pd.DataFrame) -> Choices:
    """The best mean rank in the dataset's other cases or, if there are none, in all others.

    A case never takes part in its own choice. But a point that is lucky in all cases is chosen for
    each, so that the cases are no longer independent. Choices from earlier cases leave them so.
    """
    datasets, own = ranks.groupby("dataset", sort=False), ranks.to_numpy()
    has_replicates = datasets.transform("size").to_numpy()[:, None] > 1
    others = np.where(has_replicates, datasets.transform("sum"), own.sum(axis=0)) - own
    earlier = np.where(has_replicates, datasets.cumsum(), own.cumsum(axis=0)) - own
    return Choices(
        others.argmin(axis=1),
        ["other seeds" if replicated else "other datasets" for replicated in has_replicates[:, 0]],
        np.where(earlier.any(axis=1), earlier.argmin(axis=1), -1),
    )


def with_tuned(scores: Scores, name: str, grid: list[str], points: Ints) -> Scores:
    """The tables with a column for the tuned miner, which is NaN where it has no point."""

    def extended(table: pd.DataFrame) -> pd.DataFrame:
        chosen = table[grid].to_numpy()[np.arange(len(table)), points]
        return table.assign(**{name: np.where(points < 0, np.nan, chosen)})

    return scores.mapped(extended)
