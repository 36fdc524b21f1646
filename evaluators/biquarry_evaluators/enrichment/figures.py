"""Enrichment against its threshold, and against the patterns' size and support."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Evaluation, Figure, Result
from biquarry_evaluators.statistics import ALPHA

_SIZE = (4.6, 3.2)


def figures_of(evaluation: Evaluation, result: Result) -> Iterator[Figure]:
    patterns = result.patterns
    p = evaluation.per_pattern["p_adjusted"].to_numpy()
    if not len(patterns):
        return
    for what, title in {"patterns": "Patterns enriched", "sets": "Gene sets reached"}.items():
        draw = partial(_draw_curve, evaluation.tables["curves"], what)
        yield Figure(f"enriched-{what}", title, draw, "Beside random genes, size for size.", _SIZE)
    support = "range_support" if "range_support" in patterns.scores else "conditions"
    amounts = {
        "size": pd.Series(patterns.n_genes, name="genes"),
        "support": pd.Series(patterns.scores.get(support, patterns.n_conditions), name=support),
    }
    for what, amount in amounts.items():
        caption = f"Each pattern's best gene set. The line is an adjusted p of {ALPHA}."
        draw = partial(_draw_against, amount, p)
        yield Figure(f"enrichment-by-{what}", f"Enrichment and {what}", draw, caption, _SIZE)


def _draw_curve(curves: pd.DataFrame, what: str, ax: Any) -> None:
    strictness = -np.log10(curves.index.to_numpy(float))
    ax.plot(strictness, 100 * curves[what], "o-", markersize=4, label="found")
    ax.plot(strictness, 100 * curves[f"{what}_random"], "s--", markersize=4, label="random")
    ax.set(xlabel="-log10 of the threshold on p", ylabel=f"% of {what}", ylim=0)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def _draw_against(amount: pd.Series, p: np.ndarray, ax: Any) -> None:
    step = max(len(p) // 5000, 1)
    surprise = -np.log10(p[::step].clip(1e-300))
    ax.scatter(amount[::step], surprise, s=12, alpha=0.5, linewidths=0, rasterized=len(p) > 1000)
    ax.axhline(-np.log10(ALPHA), color="0.4", linestyle=":")
    ax.set(xlabel=str(amount.name).replace("_", " "), ylabel="-log10 of the adjusted p")
