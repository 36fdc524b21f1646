"""Judging one result."""

from dataclasses import replace

import numpy as np

from biquarry.api import log
from biquarry.api.contracts import checked_evaluation
from biquarry.api.load import with_its_data
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import fit, preparation_of
from biquarry.api.preparation.prepare import COMMON_NEEDS
from biquarry.api.progress import display_for
from biquarry.api.read import as_dataset
from biquarry.model.dataset import Dataset
from biquarry.model.errors import NotApplicable
from biquarry.model.evaluation import Evaluation
from biquarry.model.result import Result
from biquarry.model.run import Display, Run
from biquarry.model.sparse import passes_on
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Evaluator


def evaluate(
    result: Result,
    data: Dataset,
    evaluator: Evaluator | str,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Display = False,
) -> Evaluation:
    """Score a result on the data that it was mined from.

    Parameters
    ----------
    result : Result
    data : Dataset
        As they were read. Data with other ids or values are refused. The sample sheet, the truth
        and the gene table may be new.
    evaluator : Evaluator or str
        An evaluator, or the name of one to run at its defaults.
    seed, threads, progress
        As for `mine`.

    Returns
    -------
    Evaluation
        If the evaluator does not apply, the summary is empty and `skipped` has the reason.

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> perfect = bq.Result.from_patterns(data.truth, data)
    >>> bq.evaluate(perfect, data, "recovery").summary["ce"]
    1.0
    """
    evaluator = as_plugin(Evaluator, evaluator)
    run = Run(seed, threads, display_for(progress))
    with passes_on(run):
        result, data = with_its_data(result, as_dataset(data))
        if result.provenance["preparation"].get("for_its_needs") and not evaluator.as_mined:
            data = _common_values(result, data)
    placed = replace(result, patterns=result.patterns.over(data.genes, data.conditions))
    try:
        with blaming(evaluator), passes_on(run):
            evaluation = checked_evaluation(evaluator, evaluator.evaluate(placed, data, run))
    except NotApplicable as reason:
        return Evaluation(skipped=str(reason))
    for note in evaluation.notes:
        log.warning(note)
    return evaluation


def _common_values(result: Result, as_mined: Dataset) -> Dataset:
    """The data as any miner is judged on them. What only this one has used has no values."""
    raw, patterns = as_mined.raw or as_mined, result.patterns
    common = fit(raw, COMMON_NEEDS, preparation_of(result).options)[0]
    genes = raw.genes.isin(common.genes.union(patterns.genes[np.unique(patterns.gene_rows)]))
    conditions = raw.conditions.isin(common.conditions.union(as_mined.conditions))
    if (int(genes.sum()), int(conditions.sum())) == common.matrix.shape:
        return common
    wider = replace(raw.take(genes, conditions), design=common.design, raw=raw)
    return wider.with_values(
        common.to_frame().reindex(wider.genes, columns=wider.conditions).values
    )
