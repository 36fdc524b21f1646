"""A fitted block."""

from dataclasses import dataclass

import numpy as np

from biquarry.kit import Floats, Ints


@dataclass(frozen=True, eq=False)
class Fit:
    """Genes and conditions under one model.

    `evidence` has each entry's log likelihood ratio against the background, and `cost` is what it
    takes to name the genes and conditions and to state the profile. Both are in nats.
    """

    model: str
    rows: Ints
    columns: Ints
    signs: Ints
    evidence: Floats
    cost: float
    stability: float = 0.0
    """How well it comes back from a random half of its genes, once that has been tried."""

    @property
    def gains(self) -> Floats:
        """Each gene's log likelihood ratio."""
        return np.asarray(self.evidence.sum(axis=1))

    @property
    def surprise(self) -> float:
        return float(np.sum(self.evidence)) - self.cost

    def jaccard(self, other: Fit | None) -> float:
        """The share of the two blocks' entries that are in both."""
        if other is None:
            return 0.0
        shared = np.isin(self.rows, other.rows).sum() * np.isin(self.columns, other.columns).sum()
        areas = sum(len(fit.rows) * len(fit.columns) for fit in (self, other))
        return float(shared / (areas - shared))
