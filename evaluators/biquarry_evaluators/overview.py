"""Sizes, coverage and redundancy."""

import numpy as np

from biquarry import Dataset, Evaluation, Evaluator, Measure, PatternSet, Result, Run
from biquarry.kit import count_bits
from biquarry_evaluators.matching import gene_matrix

_COMPARED = 500


class Overview(Evaluator):
    """How many patterns there are, how large, and how much of the matrix they cover."""

    name = "overview"
    meanings = {
        "n_cells": "The number of its entries: genes times conditions.",
    }
    as_mined = True
    judges = False
    measures = {
        "n_patterns": Measure("neither", "The number of patterns."),
        "median_genes": Measure("neither", "The median number of genes in a pattern."),
        "max_genes": Measure("neither", "The most genes in a pattern."),
        "median_conditions": Measure("neither", "The median number of conditions in a pattern."),
        "genes_covered": Measure("higher", "Genes that are in some pattern."),
        "cells_covered": Measure("higher", "Entries of the matrix that are in some pattern."),
        "redundancy": Measure(
            "lower", "1 minus the entries covered over the sum of the patterns' entries."
        ),
        "gene_redundancy": Measure(
            "lower",
            "Among the first 500, a pattern's mean highest Jaccard index of genes with an earlier "
            "one: 0 if all are apart, and 1 for copies.",
        ),
    }

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        patterns = result.patterns
        sizes = patterns.to_frame(genes=False)[["n_genes", "n_conditions"]]
        sizes = sizes.assign(n_cells=patterns.n_genes * patterns.n_conditions)
        covered, total = _entries_covered(patterns), sizes["n_cells"].sum()
        summary = {
            "n_patterns": len(patterns),
            "median_genes": sizes["n_genes"].median(),
            "max_genes": sizes["n_genes"].max(),
            "median_conditions": sizes["n_conditions"].median(),
            "genes_covered": np.count_nonzero(np.bincount(patterns.gene_rows)),
            "cells_covered": covered,
            "redundancy": 1 - covered / total if total else np.nan,
            "gene_redundancy": _gene_redundancy(patterns[:_COMPARED]),
        }
        return Evaluation(summary, sizes)


def _gene_redundancy(patterns: PatternSet) -> float:
    if len(patterns) < 2:
        return 0 if len(patterns) else np.nan
    members = gene_matrix(patterns)
    shared = (members @ members.T).toarray()
    jaccard = shared / (np.add.outer(patterns.n_genes, patterns.n_genes) - shared).clip(1)
    return float(np.tril(jaccard, -1).max(axis=1)[1:].mean())


def _entries_covered(patterns: PatternSet) -> int:
    covered = np.zeros((patterns.condition_bits.shape[1], len(patterns.genes)), np.uint64)
    for by_gene, word in zip(covered, patterns.condition_bits.T, strict=True):
        np.bitwise_or.at(by_gene, patterns.gene_rows, np.repeat(word, patterns.n_genes))
    return int(count_bits(covered).sum())
