"""SVM axes: a view of the samples along directions that separate their classes."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Figure,
    Findings,
    InputError,
    Miner,
    Needs,
    NotApplicable,
    Pattern,
    Result,
    Run,
    suggestion,
)
from biquarry.kit import (
    Floats,
    Ints,
    Mask,
    as_numbers,
    auc,
    highest,
    single_threaded,
    standardised,
    stratified_folds,
    varies,
)
from biquarry_plugins.svm_axes.axes import fit_axes
from biquarry_plugins.svm_axes.figures import figures_of

_FOLDS = 5
_MOST_SAMPLES = 10_000  # whose kernel takes 800 MB, of which there are three copies
_REST = "(the rest)"


class SvmAxes(Miner):
    """Orthogonal directions that separate the classes, each with its weightiest genes.

    A sample's activity is its coordinate. The first axis separates any training samples, so judge
    it by the evaluator prediction, or by the held-out decisions in the table samples.
    """

    name = "svm-axes"
    meanings = {
        "held_out_auc": "How well the axis separates held-out samples: 0.5 is chance, 1 perfect.",
        "case": "The class that the axis sets against the rest.",
    }
    needs = Needs.LABELS | Needs.COMPLETE
    slow_imports = ("sklearn.svm",)
    paper = "Komura, Nakamura, Tsutsumi, Aburatani and Ihara 2005, Bioinformatics 21:439"
    departures = (
        "Only its abstract was at hand. The derivation by deflation, the defaults, the vote, and "
        "taking three or more classes in turn are ours."
    )

    axes: int = Field(default=3, ge=1, description="The number of axes, if so many exist.")
    kernel: Literal["linear", "rbf"] = Field(
        default="linear", description="The width of rbf is the median distance between samples."
    )
    C: float = Field(default=10, gt=0, description="The cost of a sample inside the margin.")
    case: str | None = Field(
        default=None,
        coerce_numbers_to_str=True,
        description="The class to set against the rest. By default the later of two, and of more, "
        "each in turn, with at least one axis for each.",
    )
    genes: int = Field(default=50, ge=1, description="The genes that each axis's pattern lists.")
    vote: bool = Field(
        default=False, description="Classify by all axes, weighted by their held-out AUC."
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        labels = data.labels.dropna().astype(str)
        if len(labels) > _MOST_SAMPLES:
            raise NotApplicable(
                f"It compares every two samples, and takes at most {_MOST_SAMPLES:,}. For single "
                "cells, use --pseudobulk."
            )
        cases = self._cases(labels)
        targets = [(labels == case).to_numpy() for case in cases]
        values = data.values[:, data.conditions.get_indexer(labels.index)]
        means = pd.Series(values.mean(axis=1), data.genes)[is_varying := varies(values)]
        values = values[is_varying] - means.to_numpy()[:, None]
        if_empty = "No direction separates the classes: their samples have the same values."
        if not len(values):
            return Findings([], if_empty=if_empty)
        with single_threaded():
            kernel, unit, width = self._training_kernel(values)
            fitted = fit_axes(kernel, targets, self.C)
            if not (n_axes := len(fitted.lengths)):
                return Findings([], if_empty=if_empty)
            coordinates = kernel @ fitted.coefficients
            held_out = self._held_out(kernel, targets[:n_axes], pd.factorize(labels)[0], run)
            coefficients = fitted.coefficients / unit
            weights = values @ coefficients
            if self.kernel == "rbf":  # it has no weights, so genes rank by their correlations
                weights = standardised(values) @ standardised(coordinates.T).T / len(labels)
        axes = pd.DataFrame(
            {
                "case": cases[:n_axes],
                "length": fitted.lengths,
                "intercept": fitted.intercepts,
                "held_out_auc": [*map(_auc, held_out.T, targets[:n_axes], strict=True)],
                "width": width,
                "offset": 0.0,
            }
        ).rename_axis("axis")
        samples = _numbered(labels.index, coordinate=coordinates, dual=fitted.duals)
        tables = {
            "axes": axes,
            "samples": samples.assign(label=labels, held_out=held_out[:, 0]),
            "genes": _numbered(means.index, weight=weights).assign(mean=means),
        }
        if self.kernel == "rbf":
            support = np.flatnonzero(fitted.duals.any(axis=1))
            tables["support"] = pd.DataFrame(values, means.index, labels.index).take(
                support, axis=1
            )
            tables["samples"] = tables["samples"].join(
                _numbered(labels.index, coefficient=coefficients)
            )
            axes["offset"] = -self._coordinates(tables, data).loc[labels.index].mean()
        patterns = [
            self._pattern(pd.Series(own, means.index), labels.index[is_case], row)
            for own, is_case, (_, row) in zip(weights.T, targets, axes.iterrows(), strict=False)
        ]
        notes = [f"Only {n_axes} axes separate the classes at all."] * (n_axes < len(cases))
        return Findings(patterns, tables, notes=notes, activity=self._coordinates(tables, data))

    def _cases(self, labels: pd.Series) -> list[str]:
        """The class that each axis sets against the rest."""
        numbers = as_numbers(labels)
        names = [*labels[(labels if numbers is None else numbers).sort_values().index].unique()]
        if self.case is not None and self.case not in names:
            raise InputError(f"There is no class {self.case!r}. {suggestion(self.case, names)}")
        if self.case is not None or len(names) == 2:
            return [self.case or names[1]] * self.axes
        if len(names) > len(labels) / 2:
            raise NotApplicable(
                f"There are too few replicates: most classes of {labels.name!r} have one sample."
            )
        return [names[axis % len(names)] for axis in range(max(self.axes, len(names)))]

    def _training_kernel(self, centred: Floats) -> tuple[Floats, float, float]:
        """The centred kernel with a mean diagonal of 1, its divisor, and the width of rbf."""
        kernel, width = centred.T @ centred, np.nan
        if self.kernel == "rbf":
            squares = np.add.outer(kernel.diagonal(), kernel.diagonal()) - 2 * kernel
            width = float(np.sqrt(np.median(squares[squares > 0])))
            kernel = np.exp(-squares / width**2)
            kernel -= kernel.mean(axis=0)
            kernel -= kernel.mean(axis=1, keepdims=True)
        unit = float(kernel.diagonal().mean())
        return kernel / unit, unit, width

    def _held_out(self, kernel: Floats, targets: list[Mask], classes: Ints, run: Run) -> Floats:
        """Samples x axes: each sample's decision values by the axes of the other folds."""
        decisions = np.full((len(kernel), len(targets)), np.nan)
        for is_held in stratified_folds(classes, _FOLDS, run.rng):
            known = kernel[:, ~is_held]
            fitted = fit_axes(known[~is_held], [is_case[~is_held] for is_case in targets], self.C)
            own = fitted.decisions(known[is_held] @ fitted.coefficients)
            decisions[is_held, : own.shape[1]] = own
        return decisions

    def _pattern(self, weights: pd.Series, cases: pd.Index, axis: pd.Series) -> Pattern:
        own = weights.iloc[highest(weights.abs().to_numpy(), self.genes)]
        own = own.sort_values(key=abs, ascending=False, kind="stable")
        return Pattern(
            own.index,
            cases,
            {"held_out_auc": axis["held_out_auc"]},
            {"case": axis["case"]},
            {"sign": np.where(own < 0, -1, 1), "weight": own.abs() / (own.abs().max() or 1)},
        )

    def _coordinates(self, tables: Mapping[str, pd.DataFrame], data: Dataset) -> pd.DataFrame:
        """Samples x axes. A gene that the samples lack counts as its mean."""
        genes, axes = tables["genes"], tables["axes"]
        centred = np.nan_to_num(
            data.values_of(genes.index, "the axes") - genes[["mean"]].to_numpy()
        )
        with single_threaded():
            if self.kernel == "linear":
                return pd.DataFrame(
                    centred.T @ genes.filter(like="weight").to_numpy(), data.conditions
                )
            support = tables["support"].to_numpy()
            squares = np.add.outer(np.sum(centred**2, axis=0), np.sum(support**2, axis=0))
            kernel = np.exp((2 * centred.T @ support - squares) / axes["width"].iloc[0] ** 2)
            coefficients = (
                tables["samples"].filter(like="coefficient").loc[tables["support"].columns]
            )
            found = kernel @ coefficients.to_numpy() + axes["offset"].to_numpy()
        return pd.DataFrame(found, data.conditions)

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        if not len(result.patterns):
            return pd.DataFrame(index=data.conditions)
        return self._coordinates(result.tables, data).iloc[:, : len(result.patterns)]

    def score_classes(self, result: Result, data: Dataset) -> pd.DataFrame | None:
        """Half the decision value. Classes that were taken in turn score by their nearness."""
        if "axes" not in result.tables:
            return None
        axes, samples = result.tables["axes"], result.tables["samples"]
        coordinates = self._coordinates(result.tables, data)
        if self.case is None and samples["label"].nunique() > 2:
            centres = samples.filter(like="coordinate").groupby(samples["label"]).mean()
            return (
                coordinates @ centres.set_axis(axes.index, axis=1).T - (centres**2).sum(axis=1) / 2
            )
        decisions = coordinates * axes["length"] + axes["intercept"]
        decision, votes = decisions[0], (2 * axes["held_out_auc"] - 1).clip(lower=0).fillna(0)
        if self.vote and votes.any():
            decision = decisions.apply(np.sign) @ votes
        case = axes["case"].iloc[0]
        others = {*samples["label"]} - {case}
        other = others.pop() if len(others) == 1 else _REST
        return pd.DataFrame({other: -decision / 2, case: decision / 2})

    def figures(self, result: Result, data: Dataset) -> Iterator[Figure]:
        return figures_of(result)


def _numbered(index: pd.Index, **arrays: Floats) -> pd.DataFrame:
    """A column NAME_AXIS for each axis of each array."""
    parts = [pd.DataFrame(array, index).add_prefix(f"{name}_") for name, array in arrays.items()]
    return pd.concat(parts, axis=1)


def _auc(decisions: Floats, is_case: Mask) -> float:
    return float(auc(pd.DataFrame(decisions), pd.Series(is_case)).iloc[0])
