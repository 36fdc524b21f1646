"""The signature: the most coherent cluster of the genes that differ between the classes."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Figure, Findings, Miner, Needs, Pattern, Result, Run, plot
from biquarry.kit import Floats, Ints, filled, single_threaded, standardised
from biquarry_plugins.differential.design import Design
from biquarry_plugins.differential.moderated_test import moderated_tests
from biquarry_plugins.differential.signature import mocca
from biquarry_plugins.differential.signature.centroids import Centroids, best_shrinkage, evidence

_MOST_CLUSTERS = 10
_COMPONENTS = 32  # in which genes are clustered, so that the cost does not grow with the samples
_DRAWN = 30  # genes


class Signature(Miner):
    """Clusters of the genes that differ between classes. The most coherent one classifies samples.

    Quote its accuracy only from the evaluator prediction, which chooses the genes inside each fold.
    """

    name = "signature"
    meanings = {
        "spearman": "The mean Spearman correlation of its pairs of genes.",
    }
    needs = Needs.LABELS | Needs.RAW
    slow_imports = ("scipy.cluster.hierarchy", "scipy.optimize", "scipy.stats")
    paper = "Mallik and Zhao 2018, Genes 9:7"
    departures = (
        "Only its abstract and opening were at hand. The cut-offs, min_genes, clustering in 32 "
        "principal components, equal priors and the choice of the shrinkage are ours. With three "
        "or more classes, the classifier takes the genes of all clusters."
    )

    fdr: float = Field(default=0.05, gt=0, le=1, description="The largest adjusted p of a gene.")
    min_fold: float = Field(
        default=1, ge=0, description="The least size of a gene's log2 fold change."
    )
    max_genes: int = Field(
        default=1000, ge=1, le=10_000, description="Cluster only so many genes, those of lowest p."
    )
    clusters: Annotated[int, Field(ge=1, le=100)] | Literal["auto"] = Field(
        default="auto", description="The number of clusters. auto: MOCCA's choice, from 2 to 10."
    )
    bootstraps: int = Field(default=50, ge=2, description="MOCCA's resamplings of the genes.")
    min_genes: int = Field(default=5, ge=2, description="The fewest genes in a pattern.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        design = Design.of_classes(data.labels, data.design)
        tests, _, notes = moderated_tests(data, design)
        passes = (tests["p_adjusted"] <= self.fdr) & (tests["logFC"].abs() >= self.min_fold)
        changes = tests.loc[passes, "logFC"].head(self.max_genes)
        values = data.take(data.genes.get_indexer(changes.index)).to_frame()
        labels, tables = self._clustered(values.to_numpy(), run)
        groups = (changes[labels == label] for label in np.unique(labels))
        patterns = [_pattern(own, values) for own in groups if len(own) >= self.min_genes]
        patterns.sort(key=lambda pattern: -pattern.scores["spearman"])
        used = patterns[: 1 if len(design.classes) == 2 else None]
        training = values.loc[[gene for pattern in used for gene in pattern.genes], design.samples]
        tables |= {"tests": tests, **_classifier(training, data.labels.dropna(), run)}
        notes.append(f"{passes.sum():,} genes pass fdr and min_fold.")
        return Findings(
            patterns,
            tables,
            resolved={"clusters": max(len(np.unique(labels)), 1)},
            notes=notes,
            if_empty=f"No {self.min_genes} genes differ alike between the classes. Try a lower "
            "min_fold, or adjust for what else varies.",
        )

    def _clustered(self, values: Floats, run: Run) -> tuple[Ints, dict[str, pd.DataFrame]]:
        """Each gene's cluster, and MOCCA's objectives if it chose their number."""
        most = min(len(values) // self.min_genes, _MOST_CLUSTERS)
        if not most or (self.clusters == "auto" and most < 2):
            return np.zeros(len(values), np.int8), {}
        with single_threaded():
            standard = standardised(values)
            left, sizes, _ = np.linalg.svd(standard - standard.mean(axis=0), full_matrices=False)
        points = np.zeros((len(values), _COMPONENTS), np.float32)
        points[:, : len(sizes)] = (left * sizes)[:, :_COMPONENTS]
        k, tables = self.clusters, {}
        if k == "auto":
            tables["objectives"] = mocca.objectives(
                points, range(2, most + 1), self.bootstraps, run
            )
            k = mocca.pareto_choice(tables["objectives"])
        centres = mocca.k_means_centres(points, np.ones(len(points), np.float32), k, run.rng)
        return mocca.nearest_centres(points, centres), tables

    def score_classes(self, result: Result, data: Dataset) -> pd.DataFrame:
        centroids, spreads = result.tables["centroids"], result.tables["spreads"]
        values = data.values_of(centroids.index, "the signature")
        scores = evidence(values, centroids.to_numpy(), spreads[["spread"]].to_numpy())
        return pd.DataFrame(scores, data.conditions, centroids.columns)

    def figures(self, result: Result, data: Dataset) -> Iterator[Figure]:
        centroids, spreads = result.tables["centroids"], result.tables["spreads"]
        shown = centroids.sub(spreads["mean"], axis=0).div(spreads["spread"], axis=0)
        shown = shown.loc[shown.abs().max(axis=1).nlargest(_DRAWN).index]
        if len(shown):
            names = shown.index.to_series()
            names = names if result.symbols is None else result.symbols[names].fillna(names)
            caption = f"The weightiest of the classifier's {len(centroids):,} genes."
            draw, size = partial(_draw, shown.set_axis(names)), (6, 1.2 + 0.14 * len(shown))
            yield Figure("centroids", "Shrunken centroids", draw, caption, size)


def _pattern(changes: pd.Series, values: pd.DataFrame) -> Pattern:
    """A cluster, with the mean Spearman correlation of its pairs of genes."""
    ranks, n = standardised(filled(values.loc[changes.index].rank(axis=1).to_numpy())), len(changes)
    spearman = float(np.mean(ranks.sum(axis=0) ** 2) - n) / (n * (n - 1))
    # Of more than two classes, genes that run alike may still differ in their largest change.
    signs = np.where(ranks @ ranks.sum(axis=0) < 0, -1, 1) * (1 if changes.median() > 0 else -1)
    columns: dict[str, Any] = {"sign": signs, "logFC": changes}
    return Pattern(changes.index, values.columns, {"spearman": spearman}, gene_columns=columns)


def _classifier(values: pd.DataFrame, labels: pd.Series, run: Run) -> dict[str, pd.DataFrame]:
    """The centroids of the genes that shrinking leaves, with their means and spreads."""
    classes, names = pd.factorize(labels, sort=True)
    centroids: Floats = np.zeros((0, len(names)))
    moments = np.zeros((0, 2))
    if len(values):
        with single_threaded():
            fitted = Centroids.of(values.to_numpy(), classes)
            centroids = fitted.shrunken(best_shrinkage(values.to_numpy(), classes, run.rng))
        moments = np.hstack([fitted.means, fitted.spreads])
    is_used = np.ptp(centroids, axis=1) > 0
    return {
        "centroids": pd.DataFrame(centroids, values.index, names)[is_used],
        "spreads": pd.DataFrame(moments, values.index, ["mean", "spread"])[is_used],
    }


def _draw(differences: pd.DataFrame, ax: Any) -> None:
    rows = range(len(differences))
    dots = [
        ax.plot(column, rows, linestyle="", markersize=4, **plot.look(number))[0]
        for number, (_, column) in enumerate(differences.items())
    ]
    plot.legend(ax, dots, differences.columns)
    ax.axvline(0, color="0.7", linewidth=0.6)
    ax.set_yticks(rows, [plot.short(name, 24) for name in differences.index], fontsize=7)
    ax.set(xlabel="centroid minus the gene's mean, in spreads", ylim=(len(rows), -1))
