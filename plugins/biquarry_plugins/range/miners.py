"""RAP (Pandey et al. 2009) and ET-bicluster (Gupta, Rao and Kumar 2011).

Values are coherent if they share a sign and max |x| <= (1 + alpha) min |x|. A condition supports a
set of k genes if all but floor(epsilon k) of their values are coherent, and

    range support = sum over the supporting conditions of min |x| among the coherent values.

A pattern is a gene set whose range support reaches `min_support`. RAP has epsilon = 0.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from decimal import ROUND_FLOOR
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from biquarry import Dataset, Findings, InputError, Needs, PatternSet, Run
from biquarry.kit import (
    COMMON_SCORES,
    CountOrAuto,
    EnumeratingMiner,
    Floats,
    count_bits,
    maximal,
    squared_residues,
    top,
)
from biquarry_plugins.range.exhaustive import Search, TooManySets, permutation_threshold
from biquarry_plugins.range.grow import Growth, canonical_matrix
from biquarry_plugins.range.matrix import TOLERANCE, RangeMatrix, rounded

_SEARCHES = "grow: distinct modules, with no tuning. exhaustive: the published level-wise search."

_MEANINGS = COMMON_SCORES | {
    "range_support": "Summed over its conditions, the smallest size of its genes' values."
}


class RangeMiner(EnumeratingMiner):
    """What the two miners share. RAP is ET-bicluster with no errors."""

    needs = Needs.CENTRED

    alpha: Annotated[float, Field(ge=0)] | Literal["auto"] = Field(
        default="auto",
        description="Coherent values share a sign, and the largest is at most 1 + alpha times the "
        "smallest. auto: 0.5, or 1 to grow without errors.",
    )
    min_support: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        default="auto",
        description="The least range support: the sum, over supporting conditions, of the smallest "
        "coherent magnitude. auto: whatever beats chance and, for exhaustive, fits the budget.",
    )
    min_genes: CountOrAuto = Field(
        default="auto", description="The fewest genes in a pattern. auto: 5 to grow, and else 2."
    )
    search: Literal["auto", "grow", "exhaustive"] = Field(
        default="auto",
        description=f"{_SEARCHES} auto: grow, unless min_support, min_genes, budget or keep "
        "is set.",
    )
    max_genes: int = Field(default=1000, ge=2, description="The size at which grow stops.")
    max_seeds: int = Field(
        default=10_000, ge=1, description="Grow from at most so many genes, the strongest first."
    )
    budget: int = Field(
        default=250_000,
        ge=1,
        description="The most gene sets that exhaustive lists with min_support=auto.",
    )

    @abstractmethod
    def error_shares(self) -> tuple[float, float]:
        """The share of errors allowed in each condition, and in each gene."""

    @property
    def _grows(self) -> bool:
        if self.search != "auto":
            return self.search == "grow"
        fields = type(self).model_fields
        names = "min_support", "min_genes", "budget", "keep"
        return all(getattr(self, name) == fields[name].default for name in names)

    @property
    def _alpha(self) -> float:
        """Without errors, the range must hold the noise of a module's most extreme genes too."""
        usual = 1.0 if self._grows and not self.error_shares()[0] else 0.5
        return usual if self.alpha == "auto" else self.alpha

    @property
    def _min_genes(self) -> int:
        return (5 if self._grows else 2) if self.min_genes == "auto" else self.min_genes

    @model_validator(mode="after")
    def _suits_the_search(self) -> Self:
        if self._grows and str(self.keep) == "closed":
            raise ValueError("keep=closed needs search=exhaustive")
        if self._grows and self._min_genes > self.max_genes:
            raise ValueError("min_genes is above max_genes")
        return self

    def mine(self, data: Dataset, run: Run) -> Findings:
        given = 0 if self.min_support == "auto" else self.min_support
        search = self._grown if self._grows else self._enumerated
        patterns, min_support = search(data, given, run)
        resolved: dict[str, object] = {
            "min_support": min_support or "auto",
            "min_genes": self._min_genes,
            "alpha": self._alpha,
            "search": "grow" if self._grows else "exhaustive",
        }
        if "max_gene_errors" in type(self).model_fields:
            resolved["max_gene_errors"] = self.error_shares()[1]
        notes = []
        if len(patterns) and not self._grows and self.min_support == "auto":
            notes.append(f"min_support=auto chose {min_support:g}.")
        why = self._why_empty(min_support)
        return Findings(patterns, resolved=resolved, notes=notes, if_empty=why)

    def _grown(self, data: Dataset, given: float, run: Run) -> tuple[PatternSet, float]:
        epsilon, max_gene_errors = self.error_shares()
        matrix = canonical_matrix(data, self._alpha, epsilon)
        growth = Growth(given, self._min_genes, self.max_genes, max_gene_errors, self.max_seeds)
        found = growth.modules(matrix, run)
        if self.keep == "maximal":
            found = found[maximal(found, "genes", run)]
        elif self.keep == "top":
            found = found[top(found, np.arange(len(found)), "cells", self.limit, self.max_overlap)]
        lowest = found.scores["range_support"].min() * (1 - TOLERANCE) if len(found) else 0
        return found, given or rounded(float(lowest), ROUND_FLOOR)

    def _enumerated(self, data: Dataset, given: float, run: Run) -> tuple[PatternSet, float]:
        epsilon, max_gene_errors = self.error_shares()
        matrix = RangeMatrix.of(data, self._alpha, epsilon, given)
        search, min_support = self._search(matrix, run)
        sets = search.gene_sets(self._min_genes)
        if max_gene_errors < 1:
            sets = sets[_per_set(matrix, sets, _worst_gene_share, run) <= max_gene_errors + 1e-9]
        return matrix.with_entries(self._select(sets, search, run), run), min_support

    def _search(self, matrix: RangeMatrix, run: Run) -> tuple[Search, float]:
        budget = min(self.budget, self.max_patterns)
        if self.min_support == "auto":
            floor = permutation_threshold(matrix, self._min_genes, budget, run)
            search = Search(matrix, floor, budget, may_rise=True).complete(run)
            return search, search.threshold()
        floor = matrix.scaled(self.min_support)
        try:
            search = Search(matrix, floor, self.max_patterns, may_rise=False).complete(run)
        except TooManySets:
            fitting = Search(matrix, floor, budget, may_rise=True).complete(run).threshold()
            raise InputError(
                f"min_support={self.min_support:g} gives more than {self.max_patterns:,} gene sets "
                f"(max_patterns). min_support={fitting:g} fits, with at most {budget:,}."
            ) from None
        return search, self.min_support

    def _select(self, sets: PatternSet, search: Search, run: Run) -> PatternSet:
        if self.keep == "all":
            return sets
        if self.keep == "maximal":
            return sets[maximal(sets, "genes", run)]
        if self.keep == "top":
            matrix = search.matrix
            residue = _per_set(matrix, sets, lambda p: squared_residues(p, matrix.values), run)
            # Rounded, so that exact ties fall to the search order, not to rounding errors.
            order = np.lexsort((residue.round(12), -sets.n_genes))
            scored = replace(sets, scores={**sets.scores, "msr": residue * matrix.unit**2})
            return scored[top(sets, order, "genes", self.limit, self.max_overlap)]
        return sets[search.closed(self._min_genes)]

    def _why_empty(self, min_support: float) -> str:
        if self._grows:
            return (
                f"Nothing stood out: no module of {self._min_genes} or more genes is stronger than "
                "those in permuted data. Try a larger alpha, or a lower min_genes or min_support."
            )
        if self.min_support != "auto":
            return "No gene set reaches min_support. Lower it, or try auto."
        return (
            f"Nothing stood out: no gene set reaches min_support={min_support:g}, the lowest "
            "threshold that is above chance and within the budget. Try search=grow or a larger "
            "alpha. If many genes stay on one side of zero, try --transform center."
        )


class Rap(RangeMiner):
    """Genes that share a sign and a narrow range in many conditions, with no exceptions."""

    name = "rap"
    meanings = _MEANINGS
    paper = "Pandey, Atluri, Steinbach, Myers and Kumar 2009, KDD"
    departures = "The paper's search is exhaustive; search=grow grows whole modules from seeds."

    keep: Literal["top", "maximal", "closed", "all"] = Field(  # type: ignore[assignment]
        default="top",
        description="Keep the best few that differ, those inside no other pattern, those inside "
        "none of equal support, or all.",
    )

    def error_shares(self) -> tuple[float, float]:
        return 0.0, 1.0


class EtBicluster(RangeMiner):
    """Genes that share a sign and a narrow range in many conditions, apart from a few errors."""

    name = "et-bicluster"
    meanings = _MEANINGS
    paper = "Gupta, Rao and Kumar 2011"
    departures = "The paper's search is exhaustive; search=grow grows whole modules from seeds."

    search: Literal["grow", "exhaustive"] = Field(default="grow", description=_SEARCHES)
    epsilon: float = Field(
        default=0.25,
        ge=0,
        lt=1,
        description="The share of a pattern's genes that may be errors in each condition.",
    )
    max_gene_errors: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] = Field(
        default="auto",
        description="The share of a pattern's conditions in which one gene may be an error. "
        "auto: 0.5 to grow, and else no bound, as published.",
    )

    def error_shares(self) -> tuple[float, float]:
        if self.max_gene_errors == "auto":
            return self.epsilon, 0.5 if self.search == "grow" else 1.0
        return self.epsilon, self.max_gene_errors


def _per_set(
    matrix: RangeMatrix, sets: PatternSet, measure: Callable[[PatternSet], Floats], run: Run
) -> Floats:
    """A measure of each set's entries, which are never all in memory at once."""
    measured = np.empty(len(sets))

    def fill(part: slice) -> None:
        measured[part] = measure(matrix.with_entries(sets[part], Run(threads=1)))

    run.each(fill, len(sets), matrix.sets_at_once, "Scoring gene sets")
    return measured


def _worst_gene_share(patterns: PatternSet) -> Floats:
    """The largest share of its conditions in which one of a pattern's genes is an error."""
    if patterns.error_bits is None:
        return np.zeros(len(patterns))
    most = np.maximum.reduceat(count_bits(patterns.error_bits), patterns.offsets[:-1])
    shares: Floats = most / patterns.n_conditions
    return shares
