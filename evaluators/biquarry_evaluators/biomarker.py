"""Patterns whose supporting samples favour one class."""

import math

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    InputError,
    Measure,
    NotApplicable,
    Result,
    Run,
    suggestion,
)
from biquarry.kit import Floats, adjusted_p
from biquarry_evaluators.association import associate
from biquarry_evaluators.classes import class_counts, class_sizes
from biquarry_evaluators.statistics import ALPHA, pattern_table, share

_FEWEST_SPLITS = 1000  # with fewer, not even a perfect one survives the correction


class Biomarker(Evaluator):
    """Whether a pattern's samples are of one class more often than chance would have it.

    Each class is set against the rest by Fisher's two-sided exact test, with Benjamini and
    Hochberg's correction over all patterns and tested classes. Unlabelled samples are left out.
    Where a pattern names no samples, or there are too few for that test, its activity is tested
    instead, by Student's t.
    """

    name = "biomarker"
    meanings = {
        "class": "The class that it marks best.",
        "cases": "Its conditions that are of that class.",
        "controls": "Its conditions that are of other classes.",
        "odds_ratio": "The odds of the class inside the pattern over those outside it.",
        "p": "The p of its test.",
        "p_adjusted": "That p, corrected by Benjamini and Hochberg's method.",
        "paper_rule": "Whether p is under 0.05, with an odds ratio above 2 or below 0.5.",
        "test": "Whether Fisher's test was used, or a test of the activity.",
    }
    as_mined = True
    measures = {
        "n_significant": Measure("higher", "Patterns at adjusted p < 0.05."),
        "fraction_significant": Measure("higher", "Their share of the patterns."),
        "best_p_adjusted": Measure("lower", "The lowest adjusted p."),
        "n_paper_rule": Measure(
            "neither",
            "Patterns with raw p < 0.05 and an odds ratio above 2 or below 0.5 (Gupta et al. "
            "2011). Chance alone gives up to 5% of the patterns.",
        ),
    }

    case: str | None = Field(
        default=None, description="The class to test. By default the rarer of two, or each of more."
    )

    def check(self, data: Dataset) -> None:
        self._tested(class_sizes(data.labels))

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        if result.provenance["supervised"]:
            raise NotApplicable(
                "The miner chose its patterns by these labels, so a test on the same samples would "
                "be circular. Use prediction."
            )
        counts, sizes = class_counts(result.patterns, data.labels)
        tested, total = self._tested(sizes), sizes.sum()
        cases = counts[:, sizes.index.get_indexer(tested)]
        n_cases = sizes[tested].to_numpy()
        controls = counts.sum(axis=1, keepdims=True) - cases
        p = _fisher(cases, controls, n_cases, total)
        with np.errstate(divide="ignore", invalid="ignore"):
            odds = cases * (total - n_cases - controls) / (controls * (n_cases - cases))
        paper_rule = (p < ALPHA) & ((odds > 2) | (odds < 0.5))
        is_small = max(math.comb(total, size) for size in n_cases) < _FEWEST_SPLITS
        by_activity = np.isin(counts.sum(axis=1), [0, total]) | is_small
        if len(rows := np.flatnonzero(by_activity)):
            activity = result.first(rows[-1] + 1).activity.reindex(data.conditions).to_numpy()
            for column, name in enumerate(tested):
                is_case = np.where(data.labels.isna(), np.nan, data.labels.isin([name]))
                own = associate(activity[:, rows], is_case, data.design).p
                p[rows, column] = np.nan_to_num(own, nan=1)
        best = np.arange(len(p)), p.argmin(axis=1)
        table = pattern_table(
            {
                "class": tested[best[1]],
                "cases": cases[best].astype(int),
                "controls": controls[best].astype(int),
                "odds_ratio": odds[best],
                "p": p[best],
                "p_adjusted": adjusted_p(p)[best],
                "paper_rule": paper_rule[best],
                "test": np.where(by_activity, "activity", "Fisher"),
            }
        )
        summary = {
            "n_significant": (table["p_adjusted"] < ALPHA).sum(),
            "fraction_significant": share(table["p_adjusted"] < ALPHA),
            "best_p_adjusted": table["p_adjusted"].min(),
            "n_paper_rule": table["paper_rule"].sum(),
        }
        return Evaluation(summary, table)

    def _tested(self, sizes: pd.Series) -> pd.Index:
        if self.case is None:
            return sizes.index if len(sizes) > 2 else pd.Index([sizes.idxmin()])
        if self.case not in sizes.index:
            raise InputError(
                f"There is no class {self.case!r}. {suggestion(self.case, sizes.index)}"
            )
        return pd.Index([self.case])


def _fisher(cases: Floats, controls: Floats, n_cases: Floats, total: int) -> Floats:
    """Two-sided: the probability of all tables with these margins that are no likelier."""
    from scipy.special import gammaln

    def log_choose(n: Floats, k: Floats) -> Floats:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    p, held = np.ones(cases.shape), (cases + controls)[:, 0]
    for n_held in np.unique(held):
        rows = held == n_held
        for column, size in enumerate(n_cases):
            possible = np.arange(max(0, n_held - (total - size)), min(n_held, size) + 1)
            logs = log_choose(size, possible) + log_choose(total - size, n_held - possible)
            likelihood = np.exp(logs - logs.max())
            rising = np.sort(likelihood)
            observed = likelihood[(cases[rows, column] - possible[0]).astype(int)]
            last = np.searchsorted(rising, observed * (1 + 1e-9), side="right") - 1
            p[rows, column] = np.cumsum(rising)[last] / np.cumsum(rising)[-1]
    return p
