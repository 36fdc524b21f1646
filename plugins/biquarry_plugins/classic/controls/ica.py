"""Independent component analysis: values = weights x activities, with independent weights."""

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, NotApplicable, PatternSet, Result, Run
from biquarry.kit import COMMON_SCORES, Bicluster, CountOrAuto, collect, otsu_split, single_threaded
from biquarry_plugins.classic.controls.fitting import chosen_count, fitting


class Ica(Miner):
    """The genes with outlying weights in each independent component.

    The table `loadings` has every gene's weight, from which the activities are computed.
    """

    name = "ica"
    meanings = COMMON_SCORES
    slow_imports = ("sklearn.decomposition",)
    needs = Needs.CENTRED | Needs.COMPLETE
    paper = "Hyvarinen 1999, through scikit-learn's FastICA, as in Saelens et al. 2018"

    n_components: CountOrAuto = Field(
        default="auto", description="Components. auto: as many as the data allow, up to 100."
    )
    cut: float = Field(
        default=5.0, gt=0, description="A member's weight is beyond so many standard deviations."
    )
    min_genes: int = Field(default=3, ge=1, description="Smaller patterns are dropped.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        from sklearn.decomposition import PCA, FastICA

        room = min(data.values.shape)
        count = chosen_count(self.n_components, room - 1, 100, room, "genes or conditions")
        values = data.values / (np.abs(data.values).max() or 1)
        if not np.ptp(values, axis=0).any():
            raise NotApplicable("The genes do not differ.")
        with fitting(run) as seed:
            axes = PCA(count, whiten=True, random_state=seed).fit(values)
            white = axes.transform(values)[:, axes.explained_variance_ratio_ > 1e-12]
            sources = FastICA(whiten=False, random_state=seed).fit_transform(white).T
            activities = sources @ values
        found = []
        for number in np.argsort(-activities.var(axis=1), kind="stable"):
            # A component's sign is arbitrary, so it is chosen to be high in the fewer conditions.
            if otsu_split(activities[number])[0].mean() > 0.5:
                sources[number], activities[number] = -sources[number], -activities[number]
            weights = sources[number]
            if len(rows := np.flatnonzero(np.abs(weights) > self.cut)) >= self.min_genes:
                own = {"sign": np.where(weights[rows] < 0, -1, 1), "weight": np.abs(weights[rows])}
                columns = np.flatnonzero(otsu_split(activities[number])[0])
                found.append(Bicluster(rows, columns, {"component": number}, own))
        patterns = collect(found, data)
        loadings = pd.DataFrame(sources.T, data.genes).rename(columns=str)
        return Findings(
            patterns,
            {"loadings": loadings},
            resolved={"n_components": count},
            if_empty=f"No component has {self.min_genes} weights beyond {self.cut:g}. Lower cut.",
            activity=_projected(patterns, loadings, data),
        )

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        if not result.has_own_activity:  # as in format 1
            return super().score_samples(result, data)
        return _projected(result.patterns, result.tables["loadings"], data)


def _projected(patterns: PatternSet, loadings: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """Each sample's regression on each component's weights, over the genes that `data` have."""
    components = patterns.scores.get("component", np.zeros(0)).astype(int)
    known = loadings.reindex(data.genes, fill_value=0).to_numpy()[:, components]
    with single_threaded():
        products = data.matrix.left_product(known.T).T
    return pd.DataFrame(products / np.sum(known**2, axis=0).clip(1e-30), data.conditions)
