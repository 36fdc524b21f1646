"""A candidate under one model."""

from dataclasses import dataclass, replace

import numpy as np

from biquarry.kit import Floats, Ints


@dataclass(frozen=True, eq=False)
class Fit:
    """`gains` are the genes' log likelihood ratios against the background, and `cost` is what it
    takes to name the genes and conditions and to state the profile. Both are in nats."""

    model: str
    rows: Ints
    columns: Ints
    signs: Ints
    gains: Floats
    cost: float

    @property
    def surprise(self) -> float:
        return float(np.sum(self.gains)) - self.cost

    @property
    def weight(self) -> float:
        """A shift that names its samples says more than a profile does, so it counts for more."""
        return 1.5 if self.model == "level" else 1.0

    def without(self, rows: Ints) -> "Fit":
        kept = ~np.isin(self.rows, rows)
        return replace(self, rows=self.rows[kept], signs=self.signs[kept], gains=self.gains[kept])

    def with_genes_of(self, other: "Fit") -> "Fit":
        """The other has the same conditions, or else all the rest, where its signs are opposite."""
        new = other.without(self.rows)
        side = 1 if np.array_equal(self.columns, other.columns) else -1
        return replace(
            self,
            rows=np.append(self.rows, new.rows),
            signs=np.append(self.signs, side * new.signs),
            gains=np.append(self.gains, new.gains),
            cost=self.cost + other.cost * len(new.rows) / len(other.rows),
        )
