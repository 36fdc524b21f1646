"""The base class of `fca` and `bimax`: it discretizes, finds concepts and selects among them."""

from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Discretizer, Findings, InputError, Needs, Run, SetOrder
from biquarry.kit import (
    Concepts,
    Context,
    EnumeratingMiner,
    Floats,
    Ints,
    TooManyConcepts,
    count_bits,
    top_uncovered,
)
from biquarry_plugins.fca.level_context import LevelContext
from biquarry_plugins.fca.surprising_concepts import SMALL_LATTICE, SurprisingConcepts

Size = Annotated[int, Field(ge=0)] | Literal["auto"]

_GENES_AT_ONCE = 2**24


class ConceptMiner(EnumeratingMiner):
    """Finds maximal sets of genes that have the same level in each of a set of conditions."""

    needs = Needs.CENTRED
    smallest: ClassVar[int]
    """What "auto" means for `min_genes` and `min_conditions` when all concepts are listed."""

    discretizer: Discretizer = Field(
        default={"name": "threshold"},
        validate_default=True,
        description="What turns values into levels.",
    )
    min_genes: Size = Field(default="auto", description="The fewest genes in a pattern.")
    min_conditions: Size = Field(default="auto", description="The fewest conditions in a pattern.")
    search: Literal["auto", "grow", "exhaustive"] = Field(
        default="auto",
        description="exhaustive lists every concept. grow keeps only some that beat chance. auto "
        "grows for keep=top, unless min_genes is given, or the lattice is small and the matrix is "
        "binary.",
    )
    max_overlap: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="With keep=top, the share of a pattern's entries that larger ones may cover.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        return self.findings(data, pd.DataFrame(index=data.genes), run)[0]

    def findings(
        self, data: Dataset, attributes: pd.DataFrame, run: Run
    ) -> tuple[Findings, SetOrder]:
        """The concepts of the levels and of genes x further attributes, and their order."""
        levels = LevelContext(data, self.discretizer.discretize(data), attributes)
        least = max(self.smallest, int(self.keep == "top"))
        sizes = [
            least if size == "auto" else size for size in (self.min_genes, self.min_conditions)
        ]
        found, search = self._search(levels, sizes[0], sizes[1], run)
        if not levels.is_plain:
            found = found.take(count_bits(levels.conditions(found)) >= sizes[1])
        if self.keep == "top":  # no concept lies inside another, so "maximal" is "all"
            found = found.take(self._largest_distinct(levels, found, run))
        if (n_listed := found.supports.sum()) > 100 * max(self.max_patterns, 10**7):
            raise self._refusal(f"{n_listed:,} genes in all, over 100 for each of max_patterns")
        why = f"Nothing stood out: no concept is {_WHY_NOT[search]}."
        sizes = [max(size, 2) for size in sizes] if search == "grow" else sizes
        resolved = {"min_genes": sizes[0], "min_conditions": sizes[1], "search": search}
        tables = {"cuts": levels.levels.cuts}
        findings = Findings(levels.described(found, run), tables, resolved=resolved, if_empty=why)
        return findings, SetOrder(found.intents)

    def _search(
        self, levels: LevelContext, genes: int, conditions: int, run: Run
    ) -> tuple[Concepts, str]:
        may_grow = self.search == "auto" and self.keep == "top" and self.min_genes == "auto"
        if self.search != "grow" and (not may_grow or is_binary(levels.data)):
            try:
                limit = SMALL_LATTICE if may_grow else self.max_patterns
                return levels.context.concepts(genes, conditions, limit, run), "exhaustive"
            except TooManyConcepts:
                if not may_grow:
                    raise self._refusal(f"over {limit:,} concepts (max_patterns)") from None
        # The search follows the ids, so that the order of the rows does not matter.
        by_id = levels.data.genes.argsort()
        data, attributes = levels.data.take(by_id), levels.attributes.iloc[by_id]

        def context_of(values: Floats) -> Context:
            other = data.with_values(values)
            return LevelContext(other, self.discretizer.discretize(other), attributes).context

        context = Context(levels.context.table[by_id])
        search = SurprisingConcepts(
            context, levels.attribute_levels, max(genes, 2), max(conditions, 2)
        )
        return search.find(data, context_of, run), "grow"

    def _largest_distinct(self, levels: LevelContext, found: Concepts, run: Run) -> Ints:
        """Gene lists are made for a part at a time: all of them might not fit into memory."""
        by_area = np.argsort(-found.supports * count_bits(levels.conditions(found)), kind="stable")
        ends = np.flatnonzero(np.diff(np.cumsum(found.supports[by_area]) // _GENES_AT_ONCE)) + 1
        parts = (levels.patterns(found.take(part), run) for part in np.split(by_area, ends))
        return by_area[top_uncovered(parts, self.limit, self.max_overlap)]

    def _refusal(self, what: str) -> InputError:
        return InputError(f"The lattice has {what}. Raise min_genes, or use search=grow.")


def is_binary(data: Dataset) -> bool:
    """Whether its concepts are facts to list, rather than the outcome of cutting noisy values."""
    values = data.values
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


_WHY_NOT = {
    "grow": "larger than those in permuted data. Try another discretizer, or search=exhaustive",
    "exhaustive": "as large as min_genes x min_conditions. Lower them",
}
