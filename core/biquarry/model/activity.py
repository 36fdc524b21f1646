"""Each pattern's activity in each sample, and how its genes relate to that.

The activity is the weighted mean of the pattern's genes: a = sum(w x) / sum(|w|), with signed
weights w. Where some genes are missing, the others' distances from their means stand for theirs,
so that a gap in a highly expressed gene does not pass for low activity.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from biquarry.model.arrays import Floats, Ints, Mask, unpack
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.pattern_set import PatternSet

_ENTRIES_AT_ONCE = 2**22


class ActivitySource(Protocol):
    """Gives a result's activities when they are first asked for."""

    def activities(self, patterns: PatternSet) -> Activities:
        """Those of the result's patterns, or of its first few."""


@dataclass(frozen=True, eq=False)
class Activities:
    """Computed activities, as a result folder holds them."""

    activity: pd.DataFrame
    """Conditions x patterns."""
    offsets: Ints
    weights: Floats
    correlations: Floats
    """The signed weights and the correlations run along the patterns' `gene_rows`."""
    gene_means: pd.Series
    """The prepared mean of each gene that is in a pattern."""
    unavailable: str = ""
    """Why there is no activity, if there is none."""

    def activities(self, patterns: PatternSet) -> Activities:
        offsets = self.offsets[: len(patterns) + 1]
        if not np.array_equal(offsets, patterns.offsets):
            raise InputError("These are not the patterns whose activity was stored.")
        along = slice(offsets[-1])
        return replace(
            self,
            activity=self.activity.iloc[:, : len(patterns)],
            offsets=offsets,
            weights=self.weights[along],
            correlations=self.correlations[along],
        )


class NotStored:
    """Stands for the activities of a result that was stored without any, as in format 1."""

    def activities(self, patterns: PatternSet) -> Activities:
        unknown = np.full(len(patterns.gene_rows), np.nan)
        reason = (
            "The result was stored without its activity, and its input cannot be read where it "
            "was. biquarry.project(result, data) computes the activity from the data."
        )
        weights, means = patterns.weights, pd.Series(dtype=float)
        return Activities(pd.DataFrame(), patterns.offsets, weights, unknown, means, reason)


@dataclass(frozen=True, eq=False)
class PreparedValues:
    """Computes activities on request. An enumeration has too many patterns to do it at once."""

    data: Dataset
    has_values: Mask
    """Which samples have a value for any gene, in a pattern or not."""
    supplied: pd.DataFrame | None = None
    """The miner's own activities, as conditions x patterns."""

    @classmethod
    def of(cls, prepared: Dataset, supplied: pd.DataFrame | None = None) -> Self:
        """It keeps only the ids and the values, so that the data as read can be freed."""
        values = Dataset(None, prepared.genes, prepared.conditions, matrix=prepared.matrix)
        return cls(values, prepared.matrix.n_observed("sample") > 0, supplied)

    def of_members(self, patterns: PatternSet) -> Dataset:
        """Only the genes that are in some pattern."""
        is_member = np.bincount(patterns.gene_rows, minlength=len(patterns.genes)) > 0
        return self.data.take(self.data.genes.isin(patterns.genes[is_member]))

    def activities(self, patterns: PatternSet) -> Activities:
        data = self.of_members(patterns)
        means, weights = pd.Series(data.matrix.means("gene"), data.genes), patterns.weights
        if self.supplied is None:
            activity = weighted_means(patterns, weights, data, means)
            directions = _directions(patterns, activity.reindex(patterns.conditions).to_numpy())
            activity, weights = (
                activity * directions,
                weights * np.repeat(directions, patterns.n_genes),
            )
        else:
            activity = self.supplied.iloc[:, : len(patterns)]
        activity = activity.where(pd.Series(self.has_values, data.conditions), axis=0)
        correlations = _correlations(patterns, data, means.to_numpy(), activity.to_numpy().T)
        return Activities(activity, patterns.offsets, weights, correlations, means)


def weighted_means(
    patterns: PatternSet, weights: Floats, data: Dataset, gene_means: pd.Series | None = None
) -> pd.DataFrame:
    """Conditions x patterns, by the formula above. A pattern with no gene in `data` gets NaN.

    A gene without a mean in `gene_means` takes the one that it has in `data`.
    """
    from scipy.sparse import csr_array

    members, places = np.unique(patterns.gene_rows, return_inverse=True)
    genes = patterns.genes[members]
    rows = data.genes.get_indexer(genes)
    values = np.full((len(genes), len(data.conditions)), np.nan)
    values[rows >= 0] = data.matrix.rows(rows[rows >= 0])
    means = pd.DataFrame(values, genes).mean(axis=1)
    means = means if gene_means is None else gene_means.reindex(genes).fillna(means)

    signed: Any = csr_array((weights, places, patterns.offsets), (len(patterns), len(genes)))
    sizes, is_seen = abs(signed.copy()), ~np.isnan(values)
    values -= means.to_numpy()[:, None]
    values[~is_seen] = 0
    with np.errstate(invalid="ignore", divide="ignore"):
        baselines = signed @ means.fillna(0).to_numpy() / (sizes @ means.notna().to_numpy())
        observed = sizes @ is_seen.astype(float)
        activity = baselines[:, None] + signed @ values / np.where(observed > 0, observed, 1)
    activity[~observed.any(axis=1)] = np.nan
    return pd.DataFrame(activity.T, data.conditions)


def _directions(patterns: PatternSet, activity: Floats) -> Floats:
    """For a pattern without signs, -1 if it is lower in its conditions than in the others."""
    inside, is_seen = unpack(patterns.condition_bits, len(activity)).T, ~np.isnan(activity)
    with np.errstate(invalid="ignore"):
        own, others = (
            np.sum(activity, axis=0, where=side) / side.sum(axis=0)
            for side in (inside & is_seen, ~inside & is_seen)
        )
    return np.where((own < others) & ~patterns.has_signs, -1.0, 1.0)


def _correlations(patterns: PatternSet, data: Dataset, means: Floats, activity: Floats) -> Floats:
    """Pearson's r of each gene with its pattern's activity, over the samples that have the gene."""
    rows = data.genes.get_indexer(patterns.genes)[patterns.gene_rows]
    owners = np.repeat(np.arange(len(patterns)), patterns.n_genes)
    correlations = np.full(len(rows), np.nan)
    if data.is_sparse:  # it has no gaps, and its rows are never made dense
        with np.errstate(all="ignore"):
            centred = activity - activity.mean(axis=1, keepdims=True)
            products = data.matrix.product(_unit_rows(centred).T)
            products /= np.sqrt(data.matrix.variances("gene") * activity.shape[1])[:, None]
        correlations[rows >= 0] = products[rows[rows >= 0], owners[rows >= 0]]
        return np.where(np.isfinite(correlations), correlations.clip(-1, 1), np.nan)
    for entries in _pieces(np.flatnonzero(rows >= 0), len(data.conditions)):
        genes = data.matrix.rows(rows[entries]) - means[rows[entries], None]
        is_seen = ~np.isnan(genes)
        with np.errstate(all="ignore"):
            own = np.where(is_seen, activity[owners[entries]], 0)
            own -= own.sum(axis=1, keepdims=True) / is_seen.sum(axis=1, keepdims=True)
            x, y = (_unit_rows(np.where(is_seen, side, 0)) for side in (genes, own))
        correlations[entries] = np.einsum("ij,ij->i", x, y)
    return correlations.clip(-1, 1)


def _pieces(entries: Ints, width: int) -> Iterator[Ints]:
    step = _ENTRIES_AT_ONCE // max(width, 1) + 1
    return (entries[first : first + step] for first in range(0, len(entries), step))


def _unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None])
