"""Agreement with a known answer."""

import numpy as np
import pandas as pd

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    Measure,
    NotApplicable,
    PatternSet,
    Result,
    Run,
)
from biquarry.kit import Floats
from biquarry_evaluators.classes import class_counts
from biquarry_evaluators.matching import Matching, mean_best
from biquarry_evaluators.statistics import pattern_table

_FEWEST_GENES, _MOST_GENES, _FIRST_PATTERNS = 5, 500, 100


class Recovery(Evaluator):
    """How well the patterns match the true biclusters, or the samples' classes.

    Gene scores can be 1 for patterns that share no cell with the truth, and best-match scores
    forgive repeats. `ce` (Patrikainen and Meila 2006) does neither.
    """

    name = "recovery"
    meanings = {
        "jaccard": "The Jaccard index of its genes with the closest true pattern.",
        "cell_jaccard": "The highest Jaccard index of its entries with a true pattern.",
        "best_match": "The true pattern whose genes are closest.",
        "label_ari": "The highest adjusted Rand index of its conditions with a class.",
    }
    as_mined = True
    measures = {
        "ce": Measure(
            "higher",
            "1 minus the clustering error. Each pattern is matched to at most one true bicluster, "
            "and the entries that they share are divided by all entries in either: "
            "1 is perfect, and 0 is no overlap.",
        ),
        "recovery": Measure("higher", "The true patterns' mean best Jaccard index, by genes."),
        "relevance": Measure("higher", "The found patterns' mean best Jaccard index, by genes."),
        "modules_recovered": Measure(
            "higher",
            "True gene sets of 5 to 500 genes that one of the first 100 patterns matches, one to "
            "one, with an F1 of at least 0.5.",
        ),
        "cell_recovery": Measure("higher", "As recovery, by cells."),
        "cell_relevance": Measure("higher", "As relevance, by cells."),
        "consensus": Measure("higher", "scikit-learn's consensus score."),
        "label_ari": Measure(
            "higher", "The classes' mean best adjusted Rand index with a pattern's conditions."
        ),
    }

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        truth, patterns = data.truth, result.patterns
        # A miner that saw the labels could simply hand them back.
        has_classes = (
            data.label and not result.provenance["supervised"] and data.labels.nunique() > 1
        )
        if not truth and not has_classes:
            raise NotApplicable(
                "There is no truth, and no labels that the miner has not seen: give --truth."
            )
        summary: dict[str, float] = {}
        per_pattern = pattern_table({"n_genes": patterns.n_genes})[[]]
        tables = {}
        if truth:
            matching = Matching(patterns, truth)
            similarities = {"": matching.gene_jaccard}
            if truth.n_conditions.any():  # known modules may be gene sets alone
                similarities["cell_"] = matching.cell_jaccard
                summary |= {"ce": matching.ce(), "consensus": matching.consensus()}
            else:
                summary["modules_recovered"] = _modules_recovered(patterns, truth)
            tables["truth"] = truth.to_frame(genes=False)
            for prefix, similarity in similarities.items():
                summary[f"{prefix}recovery"] = mean_best(similarity, "reference")
                summary[f"{prefix}relevance"] = mean_best(similarity, "found")
                per_pattern[f"{prefix}jaccard"] = similarity.max(axis=1)
                tables["truth"][f"{prefix}jaccard"] = similarity.max(axis=0, initial=0)
            per_pattern["best_match"] = (
                pd.Series(similarity.argmax(axis=1))
                .where(similarity.max(axis=1) > 0)
                .astype("Int64")
            )
        if has_classes:
            indexes = _rand_indexes(patterns, data.labels)
            per_pattern["label_ari"] = indexes.max(axis=1)
            summary["label_ari"] = float(indexes.max(axis=0).mean()) if len(patterns) else np.nan
        return Evaluation(
            {m: summary[m] for m in self.measures if m in summary}, per_pattern, tables
        )


def _modules_recovered(patterns: PatternSet, truth: PatternSet) -> int:
    """Patterns and distinct sets are matched one to one, for the largest sum of F1."""
    from scipy.optimize import linear_sum_assignment

    distinct = {np.sort(truth.rows(n)).tobytes(): n for n in reversed(range(len(truth)))}
    truth = truth[np.sort([*distinct.values()])]
    known = truth[(truth.n_genes >= _FEWEST_GENES) & (truth.n_genes <= _MOST_GENES)]
    jaccard = Matching(patterns[:_FIRST_PATTERNS], known).gene_jaccard
    f1 = 2 * jaccard / (1 + jaccard)
    return int(np.sum(f1[linear_sum_assignment(f1, maximize=True)] >= 0.5 - 1e-12))


def _rand_indexes(patterns: PatternSet, labels: pd.Series) -> Floats:
    """Patterns x classes: the adjusted Rand index between being in the one and in the other."""
    both, sizes = class_counts(patterns, labels)
    held = both.sum(axis=1, keepdims=True)
    size = sizes.to_numpy()
    total = sizes.sum()

    def pairs(*groups: Floats) -> Floats:
        return np.asarray(sum(n * (n - 1) / 2 for n in groups))

    together = pairs(both, held - both, size - both, total - held - size + both)
    in_pattern, in_class = pairs(held, total - held), pairs(size, total - size)
    expected = in_pattern * in_class / pairs(total)
    room = (in_pattern + in_class) / 2 - expected
    return np.asarray(np.divide(together - expected, room, out=np.ones_like(room), where=room > 0))
