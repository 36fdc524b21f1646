"""The two randomisation tests of Gupta, Rao and Kumar 2011."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Evaluation, Measure, PatternSet, Result, Run, mine_again
from biquarry.kit import Floats, Ints, shuffled, standardised
from biquarry_evaluators.cell_samples import in_cells, spread
from biquarry_evaluators.enrichment import THRESHOLDS, Annotation, GeneSetParams
from biquarry_evaluators.matching import condition_matrix, gene_matrix
from biquarry_evaluators.statistics import ALPHA, empirical_p, pattern_table, share

_ENTRIES_AT_ONCE = 2**22
_MOST_CELLS = 10_000


class Significance(GeneSetParams):
    """Whether chance could give these patterns: in shuffled data, and as random gene sets.

    The miner runs again on the prepared values shuffled within each gene. Patterns are compared by
    `strength`: how far their genes move together over their conditions, as a z-score. With gene
    sets, each pattern's best enrichment is also compared with random genes of its size. Of sparse
    data, at most 10,000 cells are used, evenly spread.
    """

    name = "significance"
    meanings = {
        "strength": "How far its entries stand out, on one scale for all miners.",
        "p": "The share of shuffles that gave a pattern as strong.",
        "fdr": "The false discovery rate among the patterns that are at least as strong.",
        "p_enrichment": "The share of random gene sets of its size that are as enriched.",
    }
    as_mined = True
    measures = {
        "p_value": Measure("lower", "How often a shuffle's strongest pattern matches the data's."),
        "fdr": Measure("lower", "Patterns in a shuffle over patterns in the data, at most 1."),
        "fraction_significant": Measure("higher", "Patterns at a false discovery rate below 0.05."),
        "patterns_in_shuffled": Measure("neither", "The mean number of patterns in a shuffle."),
        "fraction_beyond_random": Measure(
            "higher", "Patterns more enriched than 95% of random gene sets of their size."
        ),
    }

    shuffles: int = Field(default=20, ge=1, description="Times to mine shuffled data.")
    random_sets: int = Field(default=1000, ge=1, description="Random gene sets of each size.")

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        annotation = self.annotation(data)
        if not len(result.patterns):
            return Evaluation({"p_value": np.nan, "fdr": np.nan, "fraction_significant": 0})
        summary, columns = self._against_shuffled(result, data, run)
        tables = {}
        if annotation:
            p, tables["curves"] = self._against_random(result.patterns, annotation, run)
            summary["fraction_beyond_random"] = share(p < ALPHA)
            columns["p_enrichment"] = p
        return Evaluation(summary, pattern_table(columns), tables)

    def _against_shuffled(
        self, result: Result, data: Dataset, run: Run
    ) -> tuple[dict[str, float], dict[str, Any]]:
        cells = np.flatnonzero(spread(len(data.conditions), _MOST_CELLS))
        real, nulls = strengths(result.patterns, data, cells), []
        data = data.take(columns=cells) if data.is_sparse else data
        with run.progress("Mining shuffled data", self.shuffles) as advance:
            for _ in range(self.shuffles):
                null = data.with_values(_shuffled(data, run.rng))
                nulls.append(strengths(mine_again(result, null, run, prepared=True).patterns, null))
                advance()
        p = empirical_p(real, np.array([null.max(initial=-np.inf) for null in nulls]))
        pooled, order = np.concatenate(nulls), np.argsort(real)
        # The false discovery rate at a strength is the mean number of patterns at least that
        # strong in a shuffle, divided by their number in the data.
        by_chance = empirical_p(real, pooled) * (len(pooled) + 1) / (self.shuffles + 1)
        fdr = np.minimum(by_chance / (len(real) - np.searchsorted(real[order], real)), 1)
        fdr[order] = np.minimum.accumulate(fdr[order])
        summary = {
            "p_value": float(p.min()),
            "fdr": min(len(pooled) / self.shuffles / len(real), 1),
            "fraction_significant": share(fdr < ALPHA),
            "patterns_in_shuffled": len(pooled) / self.shuffles,
        }
        return summary, {"strength": real, "p": p, "fdr": fdr}

    def _against_random(
        self, patterns: PatternSet, annotation: Annotation, run: Run
    ) -> tuple[Floats, pd.DataFrame]:
        """Compare each pattern's best enrichment with that of random gene sets of its size.

        Returns each pattern's empirical p-value, and a table of the share of patterns that are
        enriched at each threshold, beside the mean and the highest share among random results.
        """
        lists = annotation.universe.lists(patterns)
        real, p = annotation.best_p(lists, run), np.ones(len(patterns))
        n_enriched = np.zeros((len(THRESHOLDS), self.random_sets))
        for size in np.unique(lists.sizes):
            drawn = annotation.random_lists(np.full(self.random_sets, size), run.rng)
            random, same = annotation.best_p(drawn, run), lists.sizes == size
            p[same] = empirical_p(-real[same], -random)
            chance = np.less.outer(random, THRESHOLDS).mean(axis=0)[:, None]
            n_enriched += run.rng.binomial(same.sum(), chance, n_enriched.shape)
        curves = {
            "patterns": np.less.outer(real, THRESHOLDS).mean(axis=0),
            "random_mean": n_enriched.mean(axis=1) / len(real),
            "random_max": n_enriched.max(axis=1) / len(real),
        }
        return p, pd.DataFrame(curves, pd.Index(THRESHOLDS, name="threshold"))


def _shuffled(data: Dataset, rng: np.random.Generator) -> Any:
    from scipy.sparse import csr_array, vstack

    if not data.is_sparse:
        return shuffled(data.values, rng, data.strata)
    values, step = data.matrix.sparse, _ENTRIES_AT_ONCE // len(data.conditions) + 1
    parts = (values[first : first + step].toarray() for first in range(0, len(data.genes), step))
    return vstack([csr_array(shuffled(part, rng, data.strata)) for part in parts])


def strengths(patterns: PatternSet, data: Dataset, cells: Ints | None = None) -> Floats:
    """A z-score of how far each pattern's genes move together, whichever miner found it.

    Each gene is standardised and multiplied by its `sign`. If s is the sum of k unrelated genes in
    one condition, s^2 / k is about chi-squared with one degree of freedom. Its total T over the
    pattern's d conditions then has mean d and variance 2d, and the score is (T - d) / sqrt(2d).
    Of sparse data, only `cells` count.
    """
    if data.is_sparse:
        cells = np.arange(len(data.conditions)) if cells is None else cells
        patterns, data = in_cells(patterns, data, cells)
    standard = standardised(data.values)
    size = max(1, _ENTRIES_AT_ONCE // len(data.conditions))
    squares = [np.zeros(0)]
    for part in (patterns[first : first + size] for first in range(0, len(patterns), size)):
        sums = gene_matrix(part, part.signs) @ standard
        squares.append((sums**2 * condition_matrix(part)).sum(axis=1) / np.maximum(part.n_genes, 1))
    degrees = np.maximum(patterns.n_conditions, 1)
    return np.asarray((np.concatenate(squares) - degrees) / np.sqrt(2 * degrees))
