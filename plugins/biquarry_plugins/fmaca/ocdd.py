"""Optimal class-dependent discretisation, or OCDD (Liu, Wong and Wang 2004).

A gene's cuts maximise R = I(class; interval) / H(class, interval), the mutual information over the
joint entropy.
"""

from functools import cache

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Discretizer, InputError, Levels, Needs, discretizer, suggestion
from biquarry.kit import Floats, Ints

_COARSE = 128


@cache
def xlogx(n: int) -> Floats:
    """c ln c for every count up to n."""
    counts = np.arange(n + 1.0)
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def best_cuts(
    values: Floats, classes: Ints, max_intervals: int, min_size: int
) -> tuple[Floats, float]:
    """The cuts with the highest R(class, interval), midway between values, and that R."""
    from biquarry_plugins.fmaca.kernels import best_partition

    known = np.flatnonzero((classes >= 0) & ~np.isnan(values))
    if not len(known):
        return np.zeros(0), 0.0
    known = known[values[known].argsort()]
    rising = values[known]
    places = np.concatenate([[0], np.flatnonzero(rising[1:] > rising[:-1]) + 1, [len(known)]])
    table = xlogx(len(values))
    below = np.zeros((len(known) + 1, classes.max() + 1), np.int64)
    np.cumsum(classes[known, None] == np.arange(below.shape[1]), axis=0, out=below[1:])

    def best_among(places: Ints) -> tuple[Ints, float]:
        cuts = np.empty(len(places), np.int64)
        count, found = best_partition(below[places], max_intervals, min_size, table, cuts)
        return places[cuts[:count]], found

    if (step := len(places) // _COARSE) > 2:  # the exact search takes the square of the places
        outermost = np.searchsorted(places, [min_size, len(known) - min_size, len(known)])
        coarse = np.union1d(places[::step], places.take(outermost, mode="clip"))
        near = np.searchsorted(places, best_among(coarse)[0])[:, None] + np.arange(-step, step + 1)
        places = np.union1d(coarse, places.take(near, mode="clip"))
    above, found = best_among(places)
    return (rising[above - 1] + rising[above]) / 2, found


def interval_codes(values: Floats, cuts: Floats) -> Ints:
    """Each value's interval, or -1. A value on a cut goes below it."""
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values))


def smallest_interval(n_samples: int, share: float) -> int:
    return max(1, round(share * n_samples))


def thirds(data: Dataset, rows: Ints) -> list[Floats]:
    """The cuts of each row into three intervals of equal frequency, as far as ties allow."""
    cuts = discretizer("equal-frequency").discretize(data.take(rows)).cuts
    return [*map(np.unique, cuts.to_numpy())]


def classes_of_row(data: Dataset, row: int, cuts: Floats | None = None) -> Ints:
    """A categorical row's own codes, or a continuous one's intervals: by default, its thirds."""
    if data.genes[row] in data.categories:
        return np.asarray(np.nan_to_num(data.values[row], nan=-1), np.int64)
    return interval_codes(
        data.values[row], thirds(data, np.array([row]))[0] if cuts is None else cuts
    )


class Ocdd(Discretizer):
    """Each gene's cuts that tell most about the samples' labels, or about one named gene.

    It maximises mutual information over joint entropy (Liu, Wong and Wang 2004). With no bounds it
    fits noise. A miner that uses it against the labels is a supervised one. From 383 distinct
    values, it first tries evenly spread cuts, and then all near the best of those.
    """

    name = "ocdd"

    against: str | None = Field(
        default=None,
        description="A gene, which is cut into thirds unless categorical. By default, the labels.",
    )
    max_intervals: int = Field(default=3, ge=0, description="The most intervals; 0 for no bound.")
    min_share: float = Field(
        default=0.1, ge=0, le=0.5, description="The smallest share of the samples in an interval."
    )

    def requirements(self) -> Needs:
        return Needs.MIXED | (Needs.LABELS if self.against is None else Needs.NOTHING)

    def discretize(self, data: Dataset) -> Levels:
        if self.against is None:
            classes = pd.factorize(data.labels, sort=True)[0]
        elif self.against in data.genes:
            classes = classes_of_row(data, int(np.argmax(data.genes == self.against)))
        else:
            raise InputError(
                f"There is no gene {self.against!r}. {suggestion(self.against, data.genes)}"
            )
        min_size = smallest_interval(len(data.conditions), self.min_share)

        def cut(row: int) -> Floats:
            if names := data.categories.get(data.genes[row]):
                return np.arange(len(names) - 1) + 0.5
            return best_cuts(data.values[row], classes, self.max_intervals, min_size)[0]

        cuts = [cut(row) for row in range(len(data.genes))]
        width = max(map(len, cuts))
        padded = [np.append(found, [np.nan] * (width - len(found))) for found in cuts]
        table = pd.DataFrame(np.array(padded), data.genes).rename(
            columns=lambda n: f"{n + 1}|{n + 2}"
        )
        codes = np.array(list(map(interval_codes, data.values, cuts, strict=True)))
        return Levels([str(n + 1) for n in range(table.shape[1] + 1)], codes, cuts=table)
