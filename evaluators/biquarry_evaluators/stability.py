"""Whether the same patterns are found again with other seeds, or from fewer samples."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from biquarry import Dataset, Evaluation, Evaluator, Measure, PatternSet, Result, Run, mine_again
from biquarry.kit import Floats
from biquarry_evaluators.matching import Matching, mean_best
from biquarry_evaluators.statistics import pattern_table


class Stability(Evaluator):
    """How far the patterns agree with those mined with other seeds, and from fewer samples.

    Agreement is the harmonic mean of gene recovery and relevance, averaged over the repeats.
    """

    name = "stability"
    meanings = {
        "seed_jaccard": "The Jaccard index with which its genes come back at other seeds.",
        "resample_jaccard": "The Jaccard index with which they come back from other samples.",
    }
    as_mined = True
    measures = {
        "seed_agreement": Measure("higher", "With other seeds on the same data."),
        "resample_agreement": Measure("higher", "With other seeds on a share of the conditions."),
    }

    repeats: int = Field(default=5, ge=1, description="Runs of each of the two kinds.")
    share: float = Field(default=0.8, gt=0, lt=1, description="The share of conditions resampled.")
    max_patterns: int = Field(default=500, ge=1, description="The most patterns to compare.")

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        if not len(result.patterns):
            return Evaluation(dict.fromkeys(self.measures, np.nan))
        raw = data.raw or data
        original = self._gene_sets(result, raw)
        size = max(1, round(self.share * len(raw.conditions)))
        similarities: dict[str, list[Floats]] = {"seed": [], "resample": []}
        with run.progress("Mining again", self.repeats) as advance:
            for _ in range(self.repeats):
                drawn = np.sort(run.rng.choice(len(raw.conditions), size, replace=False))
                for kind, other in (("seed", raw), ("resample", raw.take(columns=drawn))):
                    again = self._gene_sets(mine_again(result, other, run), raw)
                    similarities[kind].append(Matching(again, original).gene_jaccard)
                advance()
        summary, per_pattern = {}, {}
        for kind, found in similarities.items():
            summary[f"{kind}_agreement"] = float(np.mean([_agreement(s) for s in found]))
            per_pattern[f"{kind}_jaccard"] = np.mean(
                [s.max(axis=0, initial=0) for s in found], axis=0
            )
        return Evaluation(summary, pattern_table(per_pattern))

    def _gene_sets(self, result: Result, raw: Dataset) -> PatternSet:
        first = replace(result.patterns[: self.max_patterns], error_bits=None)
        return first.over(raw.genes, raw.conditions)


def _agreement(similarity: Floats) -> float:
    """The harmonic mean of recovery and relevance, from a table of Jaccard indexes."""
    recovery, relevance = mean_best(similarity, "reference"), mean_best(similarity, "found")
    return 2 * recovery * relevance / (recovery + relevance) if recovery else 0.0
