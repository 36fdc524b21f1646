"""Doing again what a result's provenance records, for other data or new samples."""

import pandas as pd

from biquarry.api.mine import run_miner
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import preparation_of
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable, examples
from biquarry.model.result import Result
from biquarry.model.run import Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Miner
from biquarry.plugin.registry import registry


def miner_of(result: Result) -> Miner:
    """A result's miner as it was asked for, with any "auto" still to be resolved."""
    name = result.provenance["miner"]
    found: type[Miner] = result.miner_class or registry().find(Miner, name)
    return found.parse(result.provenance["requested"], f"miner {name!r}")


def mine_again(result: Result, data: Dataset, run: Run, *, prepared: bool = False) -> Result:
    """The same job on other data, with a new seed from `run`.

    The preparation is fitted anew, unless the data are `prepared` already.
    """
    if not (miner := miner_of(result)).repeatable:
        raise NotApplicable("The patterns were made elsewhere, so they cannot be mined again.")
    asked = result.provenance["preparation"]
    transform, top_genes = ("none", None) if prepared else (asked["transform"], asked["top_genes"])
    return run_miner(data, miner, _next_run(run), transform, top_genes)


def mine_within(data: Dataset, miner: Miner | str, run: Run) -> Result:
    """For a miner that builds on another: mine its prepared data, with a new seed from `run`."""
    return run_miner(data, as_plugin(Miner, miner), _next_run(run), "none", None)


def _next_run(run: Run) -> Run:
    return Run(int(run.rng.integers(2**31)), run.threads, run.display)


def prepare_like(result: Result, data: Dataset) -> Dataset:
    """New samples, prepared by the steps that were fitted to the result's own data."""
    preparation = preparation_of(result)
    preparation.check(data)
    return preparation.apply(data)


def classify(result: Result, data: Dataset) -> pd.Series:
    """The class of each new sample, by the classifier that a result's miner has learnt."""
    miner = miner_of(result)
    if not data.genes.isin(result.patterns.genes).any():
        raise InputError(
            f"The new samples have none of the genes, such as {examples(result.patterns.genes, 3)}."
        )
    with blaming(miner):
        scores = miner.score_classes(result, prepare_like(result, data))
    if scores is None:
        raise NotApplicable(
            f"This result of {miner.name} has no classifier. Was it mined with labels?"
        )
    return scores.idxmax(axis=1).rename("class")
