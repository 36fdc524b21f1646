"""Doing again what a result's provenance records, for other data or new samples."""

from typing import Any

import numpy as np
import pandas as pd

from biquarry.api.contracts import checked_activity
from biquarry.api.mine import run_miner
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import AS_THEY_ARE, preparation_of
from biquarry.api.read import as_dataset
from biquarry.model.activity import weighted_means
from biquarry.model.arrays import offsets_of
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable, examples
from biquarry.model.result import Result
from biquarry.model.run import Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Miner
from biquarry.plugin.registry import registry


def miner_class_of(result: Result) -> type[Miner] | None:
    """The class of a result's miner, or None if that is not installed here."""
    name = result.provenance["miner"]
    own: Any = result.plugin_classes.get(f"{Miner.kind}/{name}")
    found: Any = own or registry().classes[Miner.kind].get(name)
    return found  # type: ignore[no-any-return]


def miner_of(result: Result) -> Miner:
    """A result's miner as it was asked for, with any "auto" still to be resolved.

    Parameters
    ----------
    result : Result

    Returns
    -------
    Miner

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.miner_of(bq.mine(data, bq.miner("random", n_genes=7))).n_genes
    7
    """
    name = result.provenance["miner"]
    found = miner_class_of(result) or registry().find(Miner, name)
    return found.parse(result.provenance["requested"], f"miner {name!r}")


def mine_again(result: Result, data: Dataset, run: Run, *, prepared: bool = False) -> Result:
    """Do a result's job on other data.

    Parameters
    ----------
    result : Result
        It gives the miner and the options of the preparation.
    data : Dataset
    run : Run
        The new seed is drawn from it.
    prepared : bool
        Whether the data are prepared already. Otherwise the preparation is fitted anew.

    Returns
    -------
    Result

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> half = data.take(columns=slice(50))
    >>> bq.mine_again(bq.mine(data, "random"), half, bq.Run()).activity.shape
    (50, 100)
    """
    if not (miner := miner_of(result)).repeatable:
        raise NotApplicable("The patterns were made elsewhere, so they cannot be mined again.")
    options = AS_THEY_ARE if prepared else preparation_of(result).options
    return run_miner(data, miner, _next_run(run), options)


def mine_within(data: Dataset, miner: Miner | str, run: Run) -> Result:
    """For a miner that builds on another: run that one on the same prepared data.

    Parameters
    ----------
    data : Dataset
        Prepared already.
    miner : Miner or str
    run : Run
        The other miner's seed is drawn from it.

    Returns
    -------
    Result

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> len(bq.mine_within(data, "random", bq.Run()).patterns)
    100
    """
    return run_miner(data, as_plugin(Miner, miner), _next_run(run), AS_THEY_ARE)


def _next_run(run: Run) -> Run:
    return Run(int(run.rng.integers(2**31)), run.threads, run.display)


def prepare_like(result: Result, data: Dataset) -> Dataset:
    """Prepare new samples by the steps that were fitted to a result's own data.

    Parameters
    ----------
    result : Result
    data : Dataset
        The new samples as read, on the same scale as the first. No sample affects another.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> result = bq.mine(bq.Dataset([[1, 3]], ["a"], ["x", "y"]), "random", transform="center")
    >>> bq.prepare_like(result, bq.Dataset([[7]], ["a"], ["z"])).values
    array([[5.]])
    """
    if not (data := as_dataset(data)).genes.isin(result.patterns.genes).any():
        raise InputError(
            f"The new samples have none of the genes, such as {examples(result.patterns.genes, 3)}."
        )
    return preparation_of(result).for_new_samples(data)


def project(result: Result, data: Dataset) -> pd.DataFrame:
    """The activity of a result's patterns in any samples.

    Parameters
    ----------
    result : Result
    data : Dataset
        The samples as read, on the same scale as the result's own. They may lack some genes.

    Returns
    -------
    DataFrame
        Conditions x patterns, as `Result.activity`. It is NaN for a sample without values, and
        for a pattern with none of its genes in `data`.

    Examples
    --------
    >>> data = bq.Dataset([[0, 0, 4], [1, 1, 3]], ["a", "b"], ["x", "y", "z"])
    >>> result = bq.Result.from_patterns([bq.Pattern(["a", "b"], ["z"])], data)
    >>> bq.project(result, bq.Dataset([[2], [3]], ["a", "b"], ["new"]))["pattern_0"].to_dict()
    {'new': 2.5}
    """
    prepared, patterns = prepare_like(result, data := as_dataset(data)), result.patterns
    if result.has_own_activity:
        with blaming(miner := miner_of(result)):
            scores = miner.score_samples(result, prepared)
        activity = checked_activity(miner, scores, prepared, len(patterns))
        is_present = patterns.genes.isin(prepared.genes)[patterns.gene_rows]
        activity.loc[:, np.diff(offsets_of(is_present)[patterns.offsets]) == 0] = np.nan
    else:
        known = result.activities
        activity = weighted_means(patterns, known.weights, prepared, known.gene_means)
    measured = activity[prepared.matrix.n_observed("sample") > 0]
    return measured.reindex(data.conditions).set_axis(patterns.names, axis=1)


def classify(result: Result, data: Dataset) -> pd.Series:
    """The class of each new sample, by the classifier that a result's miner has learnt.

    Parameters
    ----------
    result : Result
        One of a miner that learns a classifier, mined with labels.
    data : Dataset
        The new samples as read.

    Returns
    -------
    Series
        The classes, indexed by sample.

    Examples
    --------
    >>> class Nearest(bq.Miner):
    ...     name, needs = "nearest", bq.Needs.LABELS
    ...     def mine(self, data, run):
    ...         return bq.Findings([], {"means": data.to_frame().T.groupby(data.labels).mean().T})
    ...     def score_classes(self, result, data):
    ...         return data.to_frame().T @ result.tables["means"]
    >>> sheet = pd.DataFrame({"label": ["ill", "well"]}, ["x", "y"])
    >>> data = bq.Dataset([[3, -3]], ["a"], sheet.index, condition_info=sheet, label="label")
    >>> result = bq.mine(data, Nearest(), transform="none")
    >>> bq.classify(result, bq.Dataset([[2]], ["a"], ["new"])).to_dict()
    {'new': 'ill'}
    """
    miner, prepared = miner_of(result), prepare_like(result, data := as_dataset(data))
    with blaming(miner):
        scores = miner.score_classes(result, prepared)
    if scores is None:
        raise NotApplicable(
            f"This result of {miner.name} has no classifier. Was it mined with labels?"
        )
    return scores.idxmax(axis=1).reindex(data.conditions).rename("class")
