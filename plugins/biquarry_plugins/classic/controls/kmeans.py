"""k-means: the clusters with the least sum of squared distances from their centres."""

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import (
    CountOrAuto,
    cluster_patterns,
    standardised,
)
from biquarry_plugins.classic.controls.fitting import chosen_count, fitting


class KMeans(Miner):
    """Clusters of standardised genes, over all conditions."""

    name = "kmeans"
    slow_imports = ("sklearn.cluster",)
    needs = Needs.COMPLETE
    paper = "Arthur and Vassilvitskii 2007, through scikit-learn"

    k: CountOrAuto = Field(
        default="auto", description="Clusters. auto: one for 50 genes, up to 100."
    )
    starts: int = Field(default=3, ge=1, description="The best of so many starts is kept.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        from sklearn import cluster

        k = chosen_count(self.k, len(data.genes) // 50, 100, len(data.genes), "genes")
        with fitting(run) as seed:
            model = cluster.KMeans(k, n_init=self.starts, random_state=seed)
            labels = model.fit_predict(standardised(data.values).astype(np.float32))
        return Findings(cluster_patterns(labels, data), resolved={"k": k})
