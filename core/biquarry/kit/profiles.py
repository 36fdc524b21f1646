"""Genes as profiles over all conditions."""

import math
import warnings

import numpy as np

from biquarry.model.arrays import Floats, Ints, Mask
from biquarry.model.dataset import Dataset
from biquarry.model.pattern_set import PatternSet


def standardised(values: Floats) -> Floats:
    """Each row with mean 0 and variance 1. A constant row is all zeros."""
    centred = values - values.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / values.shape[1])
    spread[np.ptp(values, axis=1) == 0] = np.inf
    centred /= spread[:, None]
    return np.asarray(centred)


def cluster_patterns(labels: Ints, data: Dataset) -> PatternSet:
    """The clusters of genes, largest first, over all conditions. A negative label is no cluster."""
    clusters, sizes = np.unique(labels[labels >= 0], return_counts=True)
    rows = labels == clusters[np.argsort(-sizes, kind="stable"), None]
    columns = np.ones((len(rows), len(data.conditions)), bool)
    return PatternSet.from_masks(rows, columns, data.genes, data.conditions)


def filled(values: Floats) -> Floats:
    """The values with each gap filled by its row's mean, or by 0 in an empty row."""
    if not (gaps := np.isnan(values)).any():
        return values
    means = np.sum(values, axis=1, where=~gaps) / np.count_nonzero(~gaps, axis=1).clip(1)
    return np.where(gaps, means[:, None].astype(values.dtype), values)


def row_quantiles(values: Floats, shares: Floats) -> Floats:
    """Rows x shares, without missing values. np.nanquantile would loop over the rows in Python."""
    ranked = np.sort(values, axis=1)
    places = np.outer((np.count_nonzero(~np.isnan(values), axis=1) - 1).clip(0), shares)
    below, above = (
        np.take_along_axis(ranked, f(places).astype(int), 1) for f in (np.floor, np.ceil)
    )
    return np.asarray(below + (above - below) * (places % 1), values.dtype)


def varies(values: Floats) -> Mask:
    """Which rows have two different values."""
    return np.asarray(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))


def typical_spread(values: Floats) -> tuple[Floats, float]:
    """Each gene's standard deviation, and the median of those that vary."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
        spreads = np.where(varying := varies(values), np.nanstd(values, axis=1), 0)
    return spreads, float(np.median(spreads[varying])) if varying.any() else 1.0


def unit_scaled(values: Floats) -> tuple[Floats, float]:
    """The values as float32, in units of a typical gene's standard deviation, and that unit."""
    unit = typical_spread(values)[1]
    return np.multiply(values, 1 / unit, out=np.empty(values.shape, np.float32)), unit


def highest(scores: Floats | Ints, count: int) -> Ints:
    """The positions of the highest scores, in order of position."""
    return np.sort(np.argpartition(scores, -min(count, len(scores)))[-count:])


def worth_naming(gains: Floats, n_chosen: int, at_least: int) -> Ints:
    """Those whose gain is above the cost of picking one more, or else the best `at_least`."""
    worthy = np.flatnonzero(gains > math.log(max(len(gains) / n_chosen - 1, 1)))
    return worthy if len(worthy) >= at_least else highest(gains, at_least)
