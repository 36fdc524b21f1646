"""Non-negative matrix factorisation: values = weights x activities, with neither below zero."""

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import COMMON_SCORES, Bicluster, CountOrAuto, collect, otsu_split, standardised
from biquarry_plugins.classic.controls.fitting import chosen_count, fitting


class Nmf(Miner):
    """The genes with the highest weights in each non-negative factor.

    Each gene is standardised, and only its values above its mean are factorised.
    """

    name = "nmf"
    meanings = COMMON_SCORES
    slow_imports = ("sklearn.decomposition",)
    needs = Needs.COMPLETE
    paper = "Lee and Seung 1999, through scikit-learn"

    n_components: CountOrAuto = Field(
        default="auto", description="Factors. auto: one for 4 conditions, up to 30."
    )
    cut: float = Field(
        default=3.0, gt=0, description="A member's weight is so many standard deviations high."
    )
    min_genes: int = Field(default=3, ge=1, description="Smaller patterns are dropped.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        from sklearn.decomposition import NMF

        wish, room = len(data.conditions) // 4, min(data.values.shape)
        count = chosen_count(self.n_components, wish, 30, room, "genes or conditions")
        values, found = standardised(data.values).clip(0).astype(np.float32), []
        if values.any():
            with fitting(run) as seed:
                model = NMF(count, init="nndsvdar", random_state=seed)
                weights, activities = model.fit_transform(values).T, model.components_
            sizes = np.linalg.norm(weights, axis=1) * np.linalg.norm(activities, axis=1)
            for number in np.argsort(-sizes, kind="stable"):
                z = standardised(weights[None, number].astype(float))[0]
                if len(rows := np.flatnonzero(z > self.cut)) >= self.min_genes:
                    columns = np.flatnonzero(otsu_split(activities[number])[0])
                    own = {"sign": np.ones(len(rows), int), "weight": z[rows]}
                    found.append(Bicluster(rows, columns, {"component": number}, own))
        why = f"No factor has {self.min_genes} weights above {self.cut:g}. Lower cut."
        return Findings(collect(found, data), resolved={"n_components": count}, if_empty=why)
