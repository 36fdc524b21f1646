"""A pattern of either kind, as it is ordered and reported."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from biquarry.kit import Bicluster, Floats, Ints, filled, otsu_split
from biquarry_plugins.auto.modules.search import Scored

# Shares of an activity's variance that lie between its high and its low samples.
_NORMAL_SHARE, _TWO_LEVELS = 2 / np.pi, 0.8
_AS_FAR = 0.85  # of the other side's distance from zero, where neither side is the baseline


@dataclass(frozen=True, eq=False)
class Factor:
    """Genes with signed weights and log likelihood ratios, and the conditions where they are on."""

    rows: Ints
    weights: Floats
    strengths: Floats
    columns: Ints
    model: str
    surprise: float
    stability: float
    merit: float
    found_by: str
    follows: str = ""
    """The technical cause that may explain it, if any."""

    @classmethod
    def of_module(cls, scored: Scored, values: Floats) -> Self:
        """It is on where its activity is further from the baseline, which is zero.

        Centred values have zero as their mean, so there that is the smaller group of samples.
        """
        module = scored.module
        own = filled(values[module.rows])
        activity = module.correlations @ own
        is_on, share = otsu_split(activity)
        high, low = (abs(activity[side].mean()) if side.any() else 0 for side in (is_on, ~is_on))
        if min(high, low) > _AS_FAR * max(high, low):  # then most of its genes are to be up
            high, low = int(np.sum(module.correlations > 0)), int(np.sum(module.correlations < 0))
        is_on, sign = (is_on, 1) if high >= low else (~is_on, -1)
        factor = cls(
            module.rows,
            sign * module.correlations.astype(float),
            module.z.astype(float) ** 2 / 2,
            np.flatnonzero(is_on),
            "level" if share >= _TWO_LEVELS else "coexpression",
            module.surprise,
            float(scored.stability),
            float(scored.merit) * (share / _NORMAL_SHARE) ** 2,  # on or off says more than graded
            scored.found_by,
        )
        # Other factors can outweigh a gene's part in this one, and then it would mislead.
        return factor.with_genes(factor.weights * (own @ (is_on - is_on.mean())) > 0)

    def with_genes(self, which: np.ndarray) -> Self:
        return replace(
            self,
            rows=self.rows[which],
            weights=self.weights[which],
            strengths=self.strengths[which],
        )

    def activity(self, values: Floats) -> Floats:
        """The weighted mean of its genes, centred and of length 1."""
        own = values[self.rows]
        is_seen = ~np.isnan(own)
        own = np.where(is_seen, own - filled(own).mean(axis=1, keepdims=True), 0)
        activity = self.weights @ own / (np.abs(self.weights) @ is_seen).clip(1e-30)
        activity -= activity.mean()
        return np.asarray(activity / (np.linalg.norm(activity) or 1))

    def as_bicluster(self, max_genes: int | None) -> Bicluster:
        """With its strongest genes first."""
        own = self.with_genes(np.argsort(-np.abs(self.weights), kind="stable")[:max_genes])
        return Bicluster(
            own.rows,
            own.columns,
            {"surprise": own.surprise, "stability": own.stability},
            {
                "sign": np.where(own.weights < 0, -1, 1),
                "weight": np.abs(own.weights),
                "strength": own.strengths,
            },
            notes={"model": own.model, "found_by": own.found_by, "follows": own.follows},
        )
