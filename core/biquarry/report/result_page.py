"""The page of one result. The browser draws its patterns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.api.again import miner_class_of, miner_of
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation
from biquarry.model.result import Result
from biquarry.plugin.base import blaming
from biquarry.plugin.registry import registry
from biquarry.report import methods_paragraph
from biquarry.report.blocks import Blocks
from biquarry.report.html import drawn, render, title_of
from biquarry.report.page_content import PageContent, n_shown
from biquarry.report.result_plots import plugin_figures


def result_page(result: Result, data: Dataset, evaluations: Sequence[Evaluation]) -> str:
    about, count = result.provenance, n_shown(result.patterns)
    judged = [evaluation for evaluation in evaluations if not evaluation.skipped]
    figures = [*drawn(plugin_figures(result, data, judged))]
    doubts = about["preparation"].get("warnings", [])
    told = [*data.notes, *doubts, about["preparation"]["summary"]]
    return render(
        "result.html",
        title=title_of(about),
        result=result,
        n_shown=count,
        n_covered=len(np.unique(result.patterns.gene_rows)),
        shape=data.matrix.shape,
        facts=[*data.facts()],
        doubts=doubts,
        notes=[note for note in about["notes"] if note not in told],
        miner=miner_class_of(result),
        methods=methods_paragraph.of_result(about, data.matrix.shape, judged),
        params=methods_paragraph.in_words(about["params"]),
        evaluations=[(evaluation, _meanings(evaluation)) for evaluation in judged],
        trait_figures=[pair for pair in figures if pair[0].name == defaults.TRAIT_EVALUATOR],
        figures=[pair for pair in figures if pair[0].name != defaults.TRAIT_EVALUATOR],
        tables=_tables(result),
        content=_content(result.first(count), data, judged),
    )


def _content(result: Result, data: Dataset, judged: Sequence[Evaluation]) -> dict[str, Any] | None:
    return PageContent(Blocks(result, data), judged).as_json() if result.patterns else None


def _tables(result: Result) -> dict[str, pd.DataFrame]:
    if not miner_class_of(result):
        return {}
    with blaming(miner := miner_of(result)):
        return dict(miner.report_tables(result))


def _meanings(evaluation: Evaluation) -> dict[str, str]:
    measures = getattr(registry().classes["evaluator"].get(evaluation.evaluator), "measures", {})
    return {name: measure.meaning for name, measure in measures.items()}
