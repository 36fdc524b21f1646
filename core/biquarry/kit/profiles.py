"""Genes as profiles over all conditions."""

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
