"""Any clusterer or biclusterer in scikit-learn's manner as a miner."""

import pkgutil
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from biquarry import Dataset, InputError, Miner, Needs, PatternSet, Run
from biquarry.kit import cluster_patterns, standardised


class Estimator(Miner):
    """Fits an estimator of scikit-learn's kind, with the genes as its samples.

    A clusterer's clusters become patterns over all conditions, without the genes that it calls
    noise. A biclusterer's `rows_` and `columns_` are taken as they are.
    """

    name = "sklearn"
    needs = Needs.CENTRED | Needs.COMPLETE

    estimator: str = Field(description="Its import path, such as sklearn.cluster.HDBSCAN.")
    options: dict[str, Any] = Field(default={}, description="Its constructor's arguments.")
    standardise: bool = Field(default=True, description="Give each gene mean 0 and variance 1.")

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        try:
            found = pkgutil.resolve_name(self.estimator)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"{self.estimator} cannot be imported: {error}") from None
        if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "get_params")):
            raise ValueError(f"{self.estimator} is not an estimator's class")
        try:
            found(**self.options)
        except TypeError as error:
            raise ValueError(f"options: {error}") from None
        return self

    def code_modules(self) -> list[str]:
        return [pkgutil.resolve_name(self.estimator).__module__]

    def mine(self, data: Dataset, run: Run) -> PatternSet:
        model = pkgutil.resolve_name(self.estimator)(**self.options)
        if "random_state" in model.get_params().keys() - self.options.keys():
            model.set_params(random_state=int(run.rng.integers(2**31)))
        values = standardised(data.values) if self.standardise else data.values.copy()
        try:
            labels = model.fit_predict(values) if hasattr(model, "fit_predict") else None
            model = model if labels is not None else model.fit(values)
        except ValueError as error:  # scikit-learn's way to refuse data or a parameter
            raise InputError(f"{self.estimator}: {error}") from None
        if hasattr(model, "rows_"):
            is_whole = model.rows_.any(axis=1) & model.columns_.any(axis=1)
            masks = model.rows_[is_whole], model.columns_[is_whole]
            return PatternSet.from_masks(*masks, data.genes, data.conditions)
        if labels is None:
            raise InputError(f"{self.estimator} gives neither clusters nor biclusters.")
        return cluster_patterns(np.asarray(labels), data)
