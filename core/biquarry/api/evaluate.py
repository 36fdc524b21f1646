"""Judging one result."""

from dataclasses import replace

from biquarry.api.contracts import checked_evaluation
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import preparation_of
from biquarry.api.progress import display_for
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable
from biquarry.model.evaluation import Evaluation
from biquarry.model.result import Result
from biquarry.model.run import Display, Run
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
    """Score a result on the data it was mined from, as they were read.

    An evaluator that does not apply gives an empty summary, and its reason in `skipped`.
    """
    if not isinstance(data, Dataset):
        raise InputError("Evaluate on a Dataset: the one that the result was mined from.")
    evaluator = as_plugin(Evaluator, evaluator)
    run = Run(seed, threads, display_for(progress))
    data = preparation_of(result).apply(data)
    placed = replace(result, patterns=result.patterns.over(data.genes, data.conditions))
    try:
        with blaming(evaluator):
            return checked_evaluation(evaluator, evaluator.evaluate(placed, data, run))
    except NotApplicable as reason:
        return Evaluation(skipped=str(reason))
