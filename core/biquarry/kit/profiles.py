"""Genes as profiles over all conditions."""

import math
import warnings

import numpy as np

from biquarry.model.arrays import Floats, Ints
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


def typical_spread(values: Floats) -> tuple[Floats, float]:
    """Each gene's standard deviation, and the median of those that vary."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        spreads = np.where(varies, np.nanstd(values, axis=1), 0)
    return spreads, float(np.median(spreads[varies])) if varies.any() else 1.0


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
