"""Conditions that repeat each other. As separate evidence, they would make any genes look alike."""

import numpy as np

from biquarry import Dataset
from biquarry.kit import Ints
from biquarry_plugins.auto.background import MANY_GENES
from biquarry_plugins.auto.modules import shapes_of

_ALIKE = 0.85  # the correlation, over standardised genes
_FEWEST_GROUPS, _MOST_CONDITIONS = 6, 3000


def replicate_groups(data: Dataset) -> Ints:
    """Each condition's group, numbered from 0. A few large groups are subtypes, and stay apart."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    apart = np.arange(len(data.conditions))
    if len(data.genes) < MANY_GENES or len(apart) > _MOST_CONDITIONS:
        return apart
    arrays = shapes_of(shapes_of(data.values).T)
    tree = linkage(squareform((1 - arrays @ arrays.T).clip(0), checks=False), "complete")
    _, first, groups, sizes = np.unique(fcluster(tree, 1 - _ALIKE, "distance"), True, True, True)
    if len(sizes) < _FEWEST_GROUPS or sizes.max() > max(len(apart) / 5, 2):
        return apart
    return np.asarray(first.argsort().argsort()[groups])


def averaged(data: Dataset, groups: Ints) -> Dataset:
    """One condition for each group, named after its first."""
    if groups.max() + 1 == len(groups):
        return data
    means = data.to_frame().T.groupby(groups).mean().to_numpy().T
    return data.take(columns=np.unique(groups, return_index=True)[1]).with_values(means)
