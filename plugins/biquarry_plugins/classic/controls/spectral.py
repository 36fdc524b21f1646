"""Spectral biclustering: k-means on the singular vectors of both genes and conditions."""

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, NotApplicable, Run
from biquarry.kit import (
    Bicluster,
    CountOrAuto,
    collect,
    standardised,
)
from biquarry_plugins.classic.controls.fitting import chosen_count, fitting


class Spectral(Miner):
    """A checkerboard from singular vectors: each gene cluster, where it is furthest from zero."""

    name = "spectral"
    meanings = {
        "strength": "The size of the mean of its entries.",
    }
    slow_imports = ("sklearn.cluster",)
    needs = Needs.CENTRED | Needs.COMPLETE
    paper = "Kluger, Basri, Chang and Gerstein 2003, through scikit-learn"
    departures = "A gene cluster gives one pattern, not one for each cluster of conditions."

    k: CountOrAuto = Field(
        default="auto", description="Gene clusters. auto: one for 100 genes, up to 30."
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        from sklearn.cluster import SpectralBiclustering

        n_genes, n_conditions = data.values.shape
        k = chosen_count(self.k, max(n_genes // 100, 2), 30, n_genes, "genes")
        n_vectors = min(k, n_conditions - 1, n_genes - 1)
        values = standardised(data.values)
        if n_vectors < 1 or not np.ptp(values):
            raise NotApplicable("A checkerboard needs two genes and two conditions that differ.")
        # Its method "log" takes logarithms, which these values are already.
        positive = np.exp((values - values.min()) / np.ptp(values) * 10)
        with fitting(run) as seed:
            sizes = {"n_components": n_vectors, "n_best": n_vectors, "n_init": 3}
            model = SpectralBiclustering(
                (k, min(k, n_vectors + 1)), method="log", random_state=seed, **sizes
            )
            model.fit(positive)
        groups = [
            np.flatnonzero(model.column_labels_ == c) for c in np.unique(model.column_labels_)
        ]
        found = []
        for rows in (np.flatnonzero(model.row_labels_ == r) for r in np.unique(model.row_labels_)):
            profile = data.values[rows].mean(axis=0)
            strengths = [abs(float(profile[columns].mean())) for columns in groups]
            found.append(
                Bicluster(rows, groups[np.argmax(strengths)], {"strength": max(strengths)})
            )
        found.sort(key=lambda block: -block.scores["strength"])
        return Findings(collect(found, data), resolved={"k": k})
