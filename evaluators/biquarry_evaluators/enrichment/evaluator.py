"""The `enrichment` evaluator."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    Figure,
    GeneIdColumn,
    Measure,
    NotApplicable,
    Organism,
    Result,
    Run,
    fetch_go,
    read_gene_sets,
)
from biquarry.kit import Floats, adjusted_ranked_p
from biquarry_evaluators.enrichment.annotation import TASK, Annotation
from biquarry_evaluators.enrichment.distinct import FIRST_PATTERNS, distinct_enrichment
from biquarry_evaluators.enrichment.figures import figures_of
from biquarry_evaluators.enrichment.sides import Sides
from biquarry_evaluators.statistics import ALPHA, pattern_table, share
from biquarry_evaluators.universe import Lists

THRESHOLDS = np.array([5e-2, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10, 1e-12, 1e-14])
_RANDOM_LISTS = 1000
_FEW_PATTERNS, _SOME_TERMS = 1000, 20
_SHOWN = ["pattern", "direction", "term", "description"]


class GeneSetParams(Evaluator):
    """The parameters of an evaluator that tests genes against gene sets."""

    gene_sets: Path | None = Field(
        default=None,
        description="A GMT file, a long table of gene and term, or a GAF file. "
        "By default, GO for the organism, or the sets that come with generated data.",
    )
    organism: Organism | None = Field(
        default=None, description="Download its GO annotations. By default, as in reading."
    )
    ontology: Path | None = Field(default=None, description="The OBO file that a GAF file needs.")
    aspect: Literal["P", "F", "C"] = Field(
        default="P", description="A GAF file's aspect: process, function or component."
    )
    term_column: str | None = Field(default=None, description="A long table's column of terms.")
    max_megabytes: float = Field(default=200, gt=0, description="Refuse a larger file of sets.")
    gene_id: GeneIdColumn = None
    min_size: int = Field(default=5, ge=1, description="Test sets with at least this many genes.")
    max_size: int = Field(default=500, ge=1, description="Test sets with at most this many genes.")

    def annotation(self, data: Dataset) -> Annotation | None:
        """The gene sets matched to the data, if there are any."""
        sets, path, ontology, notes = data.gene_sets, self.gene_sets, self.ontology, list[str]()
        organism = self.organism or (data.raw or data).origin.get("options", {}).get("organism")
        if organism and not path:
            path, ontology, *notes = fetch_go(organism)
        if path:
            sets = read_gene_sets(
                path,
                ids=data.gene_map(self.gene_id).ids,
                ontology=ontology,
                aspect=self.aspect,
                term_column=self.term_column,
                max_megabytes=self.max_megabytes,
            )
        if sets is None:
            return None
        found = Annotation.of(sets, data, self.gene_id, self.min_size, self.max_size)
        return replace(found, notes=(*notes, *found.universe.notes))

    def check(self, data: Dataset) -> None:
        self.annotation(data)


class Scored(NamedTuple):
    """What is kept of the tests of some lists."""

    best_p: Floats
    best_adjusted: Floats
    n_terms: Floats
    p_of_set: Floats
    """Each set's lowest p in any list, and its lowest where they share two genes or more."""
    terms: dict[str, Floats]


class Enrichment(GeneSetParams):
    """Whether the patterns' genes gather in known gene sets, beside random genes.

    Enrichment is tested by the hypergeometric upper tail, among the data's genes that are in any
    set. The p-values are corrected by Benjamini and Hochberg's method over all tested sets, not
    only those with a hit. A signed pattern's up and down genes are tested apart.
    """

    name = "enrichment"
    meanings = {
        "best_term": "The gene set that is most enriched, for the up and the down genes apart.",
        "p_adjusted": "The best set's p, corrected by Benjamini and Hochberg's method.",
    }
    measures = {
        "distinct_enrichment": Measure(
            "higher",
            "The sum of F1 between the first 100 patterns and their best significant sets, with "
            "each gene and set counted once. Larger patterns and copies do not raise it.",
        ),
        "fraction_enriched": Measure("higher", "Patterns with a set at adjusted p < 0.05."),
        "fraction_enriched_random": Measure("neither", "The same for random genes, size for size."),
        "terms_enriched": Measure(
            "higher",
            "Sets with p < 0.05 / (sets tested) and two or more genes in some pattern. "
            "Compare it at equal numbers of patterns.",
        ),
        "sets_tested": Measure("neither", "Sets within the size bounds."),
        "genes_matched": Measure("neither", "The share of the data's genes that are in any set."),
    }

    top_terms: int | None = Field(
        default=None,
        ge=1,
        description="The most sets to list for each pattern. By default all significant ones, "
        "or 20 if there are over 1,000 patterns.",
    )

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        annotation = self.annotation(data)
        if annotation is None:
            raise NotApplicable("There are no gene sets: give the parameter gene_sets or organism.")
        sides = Sides.of(result.patterns)
        lists = annotation.universe.lists(result.patterns, sides.of_genes, len(sides.patterns))
        usual = len(annotation.names) if len(result.patterns) <= _FEW_PATTERNS else _SOME_TERMS
        found = _score(annotation, lists, self.top_terms or usual, run)
        # Sets reached compare only at one random list for each real one. More steady the shares.
        twin, more = (
            _score(annotation, annotation.random_lists(np.tile(lists.sizes, n), run.rng), 0, run)
            for n in (1, (_RANDOM_LISTS - 1) // max(len(result.patterns), 1))
        )
        best_p, best_adjusted = sides.lowest(found.best_p), sides.lowest(found.best_adjusted)
        first = Lists(lists.offsets[: np.sum(sides.patterns < FIRST_PATTERNS) + 1], lists.members)
        summary: dict[str, Any] = {
            "distinct_enrichment": distinct_enrichment(annotation, first),
            "fraction_enriched": share(best_adjusted < ALPHA),
            "fraction_enriched_random": share(
                sides.lowest(np.append(twin.best_adjusted, more.best_adjusted)) < ALPHA
            ),
            "terms_enriched": np.count_nonzero(found.p_of_set[1] < ALPHA / len(annotation.names)),
            "sets_tested": len(annotation.names),
            "genes_matched": annotation.universe.share_matched,
        }
        curves = {
            "patterns": best_p,
            "patterns_random": sides.lowest(np.append(twin.best_p, more.best_p)),
            "sets": found.p_of_set[0],
            "sets_random": twin.p_of_set[0],
        }
        terms = _term_table(found, annotation, sides)
        per_pattern = pattern_table(
            {
                "genes_tested": np.bincount(sides.patterns, lists.sizes).astype(int),
                "p": best_p,
                "p_adjusted": best_adjusted,
                "n_terms": np.bincount(sides.patterns, found.n_terms).astype(int),
            }
        )
        best = terms.sort_values("p", kind="stable").drop_duplicates("pattern").set_index("pattern")
        per_pattern = per_pattern.join(best[["term", "description", "direction"]])
        tables = {
            "terms": terms[terms["p_adjusted"] < ALPHA].reset_index(drop=True),
            "curves": pd.DataFrame(
                {name: [share(p < t) for t in THRESHOLDS] for name, p in curves.items()},
                pd.Index(THRESHOLDS, name="threshold"),
            ),
        }
        return Evaluation(summary, per_pattern, tables, notes=annotation.notes)

    def pattern_columns(self, evaluation: Evaluation) -> pd.DataFrame:
        """The best significant term of each direction."""
        terms = evaluation.tables["terms"].reindex(columns=_SHOWN)
        best = terms.drop_duplicates(["pattern", "direction"]).astype("string").fillna("")
        names = best["description"].where(best["description"] != "", best["term"])
        named = (best["direction"] + ": " + names).str.removeprefix(": ")
        joined = named.groupby(best["pattern"].astype(int)).agg("; ".join).astype(object)
        return evaluation.per_pattern[["p_adjusted"]].assign(best_term=joined)

    def pattern_details(self, evaluation: Evaluation) -> dict[str, pd.DataFrame]:
        names = {"hits": "genes", "set_size": "of", "p_adjusted": "adjusted p"}
        terms = evaluation.tables["terms"].reindex(columns=[*_SHOWN, *names])
        terms = terms.rename(columns=names).sort_values("adjusted p", kind="stable")
        if (terms["description"].astype(str).fillna("") == "").all():
            del terms["description"]
        sides = terms.pop("direction").astype(str).fillna("")
        titles = {
            "": "Enriched terms",
            "up": "Terms of the up genes",
            "down": "Terms of the down genes",
        }
        present = {*sides} or {""}
        return {title: terms[sides == side] for side, title in titles.items() if side in present}

    def figures(self, evaluation: Evaluation, result: Result) -> Iterator[Figure]:
        return figures_of(evaluation, result)


def _score(annotation: Annotation, lists: Lists, top_terms: int, run: Run) -> Scored:
    pieces = annotation.pieces(lists)
    p_of_set = np.ones((2, len(annotation.names)))
    parts = []
    first = 0
    for part in run.map(partial(_score_piece, annotation, top_terms), pieces, TASK):
        np.minimum(p_of_set, part.p_of_set, out=p_of_set)
        part.terms["list"] += first
        first += len(part.best_p)
        parts.append(part._replace(p_of_set=p_of_set))
    best_p, best_adjusted, n_terms = (np.concatenate([part[i] for part in parts]) for i in range(3))
    terms = {name: np.concatenate([part.terms[name] for part in parts]) for name in parts[0].terms}
    return Scored(best_p, best_adjusted, n_terms, p_of_set, terms)


def _score_piece(annotation: Annotation, top_terms: int, lists: Lists) -> Scored:
    sets, hits, p = annotation.test(lists)
    ranked = np.sort(p, axis=1)
    adjusted = adjusted_ranked_p(ranked, len(annotation.names))
    n_terms = np.count_nonzero(adjusted < ALPHA, axis=1)
    p_of_set = np.ones((2, len(annotation.names)))
    low = p < ALPHA
    for lowest, kept in zip(p_of_set, (low, low & (hits >= 2)), strict=True):
        np.minimum.at(lowest, sets[kept], p[kept])
    # A list's best set is always listed; after it, only the significant ones.
    n_listed = np.minimum(np.maximum(n_terms, 1), top_terms)
    last = ranked[np.arange(len(p)), n_listed - 1] if top_terms else np.full(len(p), -1)
    rows, places = np.nonzero((p <= last[:, None]) & (hits > 0))
    order = np.lexsort((sets[rows, places], p[rows, places], rows))
    rows, places = rows[order], places[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    rows, places, ranks = (column[ranks < n_listed[rows]] for column in (rows, places, ranks))
    terms = {
        "list": rows,
        "set": sets[rows, places],
        "hits": hits[rows, places],
        "p": p[rows, places],
        "p_adjusted": adjusted[rows, ranks],
    }
    return Scored(ranked[:, 0].copy(), adjusted[:, 0].copy(), n_terms, p_of_set, terms)


def _term_table(found: Scored, annotation: Annotation, sides: Sides) -> pd.DataFrame:
    table = pd.DataFrame(found.terms)
    sets, lists = table.pop("set").to_numpy(), table.pop("list").to_numpy()
    table.insert(0, "pattern", sides.patterns[lists])
    table.insert(1, "term", annotation.names[sets])
    table.insert(2, "description", annotation.descriptions[sets])
    table.insert(3, "set_size", annotation.sizes[sets])
    return table.assign(direction=sides.directions[lists])
