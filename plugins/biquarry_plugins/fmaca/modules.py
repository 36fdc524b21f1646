"""Signed modules from FMACA's clusters.

Interdependence does not tell up from down, and one gene is a noisy centre. So each cluster gets a
profile, the mean of its standardised genes with their signs, and each gene moves to the profile
with which it has the highest absolute correlation r, until none moves. Clusters with nearly the
same profile merge. A module of k of the n genes, each with m values, has

    surprise = sum of (-(m - 1) / 2 ln(1 - r^2) - ln(m) / 2) - ln C(n, k),

and holds the genes of its cluster that make this highest.
"""

from typing import NamedTuple

import numpy as np

from biquarry import Dataset, Pattern
from biquarry.kit import MANY_GENES, Floats, Ints, log_choices, sample_noises, standardised
from biquarry_plugins.fmaca.clusters import Clustering

_MOST_ROUNDS = 30
_LEAST_GENES = 3
_SAME_PROFILE = 0.9  # the correlation from which two clusters are halves of one module
_CLOSEST = 0.999  # keeps the likelihood of a copied gene finite


class Module(NamedTuple):
    """`correlations` are those of its genes with its profile."""

    cluster: int
    rows: Ints
    correlations: Floats
    surprise: float

    def as_pattern(self, data: Dataset, clustering: Clustering) -> Pattern:
        """Most of its genes get the sign +1."""
        signs = np.where(self.correlations < 0, -1, 1)
        return Pattern(
            data.genes[self.rows],
            data.conditions,
            {"surprise": self.surprise},
            {"mode": data.genes[clustering.modes[self.cluster]]},
            {"sign": signs * (np.sign(signs.sum()) or 1), "weight": np.abs(self.correlations)},
        )


def modules_of(values: Floats, clustering: Clustering) -> list[Module]:
    """A module for each cluster that has one, most surprising first."""
    standard, counts = standardised(values), np.sum(~np.isnan(values), axis=1)
    if len(values) >= MANY_GENES:  # Otherwise, one noisy sample would make a module.
        standard /= sample_noises(values)
    standard = _unit_rows(standard)
    rows, cluster = np.arange(len(values)), clustering.cluster
    own = np.einsum("gs,gs->g", standard, standard[clustering.modes[cluster]])
    for _ in range(_MOST_ROUNDS):
        weights = np.zeros((len(clustering.modes), len(values)))
        weights[cluster, rows] = own * np.abs(own)  # so that the cluster's noise hardly counts
        profiles = _unit_rows(weights @ standard)
        profiles[np.tril(np.abs(profiles @ profiles.T) >= _SAME_PROFILE, -1).any(axis=1)] = 0
        correlations = standard @ profiles.T
        before, cluster = cluster, np.abs(correlations).argmax(axis=1)
        own = correlations[rows, cluster]
        if (cluster == before).all():
            break
    gains = -(counts - 1) / 2 * np.log1p(-np.minimum(own**2, _CLOSEST)) - np.log(counts) / 2
    costs = np.array([log_choices(len(values), k) for k in range(1, len(values) + 1)])
    found = []
    for number in np.flatnonzero(np.bincount(cluster) >= _LEAST_GENES):
        members = np.flatnonzero(cluster == number)
        members = members[np.argsort(-gains[members], kind="stable")]
        surprises = np.cumsum(gains[members]) - costs[: len(members)]
        size = _LEAST_GENES + int(surprises[_LEAST_GENES - 1 :].argmax())
        found.append(Module(int(number), members[:size], own[members[:size]], surprises[size - 1]))
    return sorted(found, key=lambda module: -module.surprise)


def _unit_rows(values: Floats) -> Floats:
    return np.asarray(values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-300))
