"""Concepts as patterns: what `fca` and `bimax` share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry.kit.closed_sets import Concepts, Context, TooManyConcepts
from biquarry.kit.selection import EnumeratingMiner, top_uncovered
from biquarry.model.arrays import Bits, Ints, Mask, count_bits, pack, unpack
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.levels import Levels
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Findings, SetOrder
from biquarry.model.run import Run
from biquarry.plugin.interfaces import Discretizer, Needs

Size = Annotated[int, Field(ge=0)] | Literal["auto"]

_SMALL_LATTICE = 1000
_GENES_AT_ONCE = 2**24


@dataclass(frozen=True)
class LevelContext:
    """A context of (level, condition) pairs, level after level, and then of gene attributes."""

    data: Dataset
    levels: Levels
    attributes: pd.DataFrame

    @cached_property
    def context(self) -> Context:
        masks = [self.levels.mask(name) for name in self.levels.names]
        return Context(np.hstack([*masks, self.attributes.to_numpy(bool)]))

    @property
    def is_plain(self) -> bool:
        """Whether the attributes are just the conditions."""
        return len(self.levels.names) == 1 and not len(self.attributes.columns)

    def conditions(self, concepts: Concepts) -> Bits:
        """The bits of the conditions in which each concept has some level."""
        if self.is_plain:
            return concepts.intents
        parts = (
            concepts.intents[at : at + 2**16] for at in range(0, len(concepts.intents) + 1, 2**16)
        )
        return np.concatenate([pack(self._split(part)[0].any(axis=1)) for part in parts])

    def patterns(self, concepts: Concepts, run: Run) -> PatternSet:
        """Concepts with their genes and conditions."""
        offsets, rows = self.context.extents(concepts, run)
        held = self.conditions(concepts)
        return PatternSet(self.data.genes, self.data.conditions, offsets, rows, held)

    def described(self, concepts: Concepts, run: Run) -> PatternSet:
        """The same, with each condition's `level` and the note `attributes`."""
        patterns = self.patterns(concepts, run)
        if self.is_plain:
            return patterns
        levels, attributes = self._split(concepts.intents)
        cells = levels.transpose(0, 2, 1)[levels.any(axis=1)]
        notes = {"attributes": joined_names(attributes, self.attributes.columns, ", ")}
        return replace(
            patterns,
            condition_columns={"level": joined_names(cells, self.levels.names, "+")},
            notes=notes if attributes.shape[1] else {},
        )

    def _split(self, intents: Bits) -> tuple[Mask, Mask]:
        """Concepts x levels x conditions, and concepts x gene attributes."""
        held, shape = (
            unpack(intents, self.context.table.shape[1]),
            (len(self.levels.names), len(self.data.conditions)),
        )
        return held[:, : np.prod(shape)].reshape(len(held), *shape), held[:, np.prod(shape) :]


def joined_names(held: Mask, names: Any, separator: str) -> np.ndarray:
    """For each row, the names of its true columns as one text."""
    if not held.size:
        return np.full(len(held), "", object)
    bits = pack(held)
    keys = bits[:, 0] if bits.shape[1] == 1 else bits.view(f"V{8 * bits.shape[1]}")[:, 0]
    _, first, back = np.unique(keys, return_index=True, return_inverse=True)
    return np.array(
        [separator.join(np.asarray(names, object)[row]) for row in held[first]], object
    )[back]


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
        description="exhaustive lists every concept. grow finds one near each gene, if it beats "
        "chance. auto grows for keep=top, unless min_genes is given or the lattice is small.",
    )
    max_overlap: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="With keep=top, the share of a pattern's cells that larger ones may cover.",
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
        notes = [f"Nothing stood out: no concept is {_WHY_NOT[search]}."] * (
            not len(found.supports)
        )
        resolved = {"min_genes": sizes[0], "min_conditions": sizes[1], "search": search}
        tables = {"cuts": levels.levels.cuts}
        findings = Findings(levels.described(found, run), tables, resolved=resolved, notes=notes)
        return findings, SetOrder(found.intents)

    def _search(
        self, levels: LevelContext, genes: int, conditions: int, run: Run
    ) -> tuple[Concepts, str]:
        may_grow = self.search == "auto" and self.keep == "top" and self.min_genes == "auto"
        if self.search != "grow":
            try:
                limit = _SMALL_LATTICE if may_grow else self.max_patterns
                return levels.context.concepts(genes, conditions, limit, run), "exhaustive"
            except TooManyConcepts:
                if not may_grow:
                    raise self._refusal(f"over {limit:,} concepts (max_patterns)") from None
        # The search follows the ids, so that the order of the rows does not matter.
        by_id = Context(levels.context.table[levels.data.genes.argsort()])
        return by_id.surprising_concepts(genes, conditions, run), "grow"

    def _largest_distinct(self, levels: LevelContext, found: Concepts, run: Run) -> Ints:
        """Gene lists are made for a part at a time: all of them might not fit into memory."""
        by_area = np.argsort(-found.supports * count_bits(levels.conditions(found)), kind="stable")
        ends = np.flatnonzero(np.diff(np.cumsum(found.supports[by_area]) // _GENES_AT_ONCE)) + 1
        parts = (levels.patterns(found.take(part), run) for part in np.split(by_area, ends))
        return by_area[top_uncovered(parts, self.limit, self.max_overlap)]

    def _refusal(self, what: str) -> InputError:
        return InputError(f"The lattice has {what}. Raise min_genes, or use search=grow.")


_WHY_NOT = {
    "grow": "larger than those in shuffled data. Try another discretizer, or search=exhaustive",
    "exhaustive": "as large as min_genes x min_conditions. Lower them",
}
