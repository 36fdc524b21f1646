"""Plain clustering and factoring from scikit-learn, which a fair comparison needs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, NotApplicable, PatternSet, Result, Run
from biquarry.kit import (
    Bicluster,
    CountOrAuto,
    cluster_patterns,
    collect,
    single_threaded,
    standardised,
)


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

        k = _count(self.k, len(data.genes) // 50, 100, len(data.genes), "genes")
        with _fitting(run) as seed:
            model = cluster.KMeans(k, n_init=self.starts, random_state=seed)
            labels = model.fit_predict(standardised(data.values).astype(np.float32))
        return Findings(cluster_patterns(labels, data), resolved={"k": k})


class Ica(Miner):
    """The two tails of each independent component, in the conditions where it is strong."""

    name = "ica"
    slow_imports = ("sklearn.decomposition",)
    needs = Needs.CENTRED | Needs.COMPLETE
    paper = "Hyvarinen 1999, through scikit-learn's FastICA"

    n_components: CountOrAuto = Field(
        default="auto", description="Components. auto: one for 2 conditions or 50 genes, up to 50."
    )
    cut: float = Field(default=3.0, gt=0, description="A tail starts at this robust z-score.")
    min_genes: int = Field(default=5, ge=1, description="Smaller tails are dropped.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        from sklearn.decomposition import PCA, FastICA

        n_genes, n_conditions = data.values.shape
        wish = min(max(n_conditions // 2, min(n_conditions, 10)), n_genes // 50)
        count = _count(
            self.n_components, wish, 50, min(n_genes, n_conditions), "genes or conditions"
        )
        values = data.values / (np.abs(data.values).max() or 1)
        if not np.ptp(values, axis=0).any():
            raise NotApplicable("The genes do not differ.")
        with _fitting(run) as seed:
            axes = PCA(count, whiten=True, random_state=seed).fit(values)
            is_real = axes.explained_variance_ratio_ > 1e-12
            model = FastICA(whiten=False, max_iter=400, tol=1e-3, random_state=seed)
            sources = model.fit_transform(axes.transform(values)[:, is_real]).T
            weights = sources @ (values - axes.mean_)
        loadings = pd.DataFrame(sources.T / n_genes, data.genes).rename(columns=str)
        sources -= np.median(sources, axis=1, keepdims=True)
        sources /= np.maximum(1.4826 * np.median(np.abs(sources), axis=1, keepdims=True), 0.01)
        tails = []
        for number in np.argsort(-np.square(weights).sum(axis=1), kind="stable"):
            columns = np.flatnonzero(weights[number] ** 2 >= 0.999 * np.mean(weights[number] ** 2))
            for side in (1, -1):
                z = side * sources[number]
                if len(rows := np.flatnonzero(z > self.cut)) >= self.min_genes:
                    sign = 1 if side * weights[number, columns].sum() >= 0 else -1
                    scores = {"component": number, "direction": side * sign}
                    own = {"sign": np.full(len(rows), sign), "weight": z[rows]}
                    tails.append(Bicluster(rows, columns, scores, own))
        patterns = collect(tails, data)
        return Findings(
            patterns,
            {"loadings": loadings},
            resolved={"n_components": count},
            activity=_projected(patterns, loadings, data),
        )

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        """The component's own activity, from the loadings of all genes."""
        if "loadings" not in result.tables:  # as in format 1
            return super().score_samples(result, data)
        return _projected(result.patterns, result.tables["loadings"], data)


def _projected(patterns: PatternSet, loadings: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    components = patterns.scores.get("component", np.zeros(0)).astype(int)
    known = loadings.reindex(data.genes, fill_value=0).to_numpy()[:, components]
    with single_threaded():
        activity = data.matrix.left_product(known.T).T
    return pd.DataFrame(activity * patterns.scores.get("direction", 1), data.conditions)


class Spectral(Miner):
    """A checkerboard from singular vectors: each gene cluster, where it is furthest from zero."""

    name = "spectral"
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
        k = _count(self.k, max(n_genes // 100, 2), 30, n_genes, "genes")
        n_vectors = min(k, n_conditions - 1, n_genes - 1)
        values = standardised(data.values)
        if n_vectors < 1 or not np.ptp(values):
            raise NotApplicable("A checkerboard needs two genes and two conditions that differ.")
        # Its method "log" takes logarithms, which these values are already.
        positive = np.exp((values - values.min()) / np.ptp(values) * 10)
        with _fitting(run) as seed:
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
            strengths = [abs(profile[columns].mean()) for columns in groups]
            found.append(
                Bicluster(rows, groups[np.argmax(strengths)], {"strength": max(strengths)})
            )
        found.sort(key=lambda block: -block.scores["strength"])
        return Findings(collect(found, data), resolved={"k": k})


def _count(asked: int | str, wish: int, most: int, room: int, of: str) -> int:
    if isinstance(asked, str):
        return max(min(wish, most, room), 1)
    if asked > room:
        raise NotApplicable(f"It was asked for {asked}, and there are only {room} {of}.")
    return asked


@contextmanager
def _fitting(run: Run) -> Iterator[int]:
    """Yields a seed. Noise has no components to converge on, which is no news to warn of."""
    from sklearn.exceptions import ConvergenceWarning

    with single_threaded(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield int(run.rng.integers(2**31))
