"""Discretized data as a binary context, and its concepts as patterns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Dataset, Levels, PatternSet, Run
from biquarry.kit import Bits, Concepts, Context, Ints, Mask, pack, unpack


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
    def attribute_levels(self) -> Ints:
        """The number of each attribute's level. Those of the genes count with the first level."""
        numbers = np.arange(len(self.levels.names)).repeat(len(self.data.conditions))
        return np.append(numbers, np.zeros(len(self.attributes.columns), int))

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
        entries = levels.transpose(0, 2, 1)[levels.any(axis=1)]
        notes = {"attributes": joined_names(attributes, self.attributes.columns, ", ")}
        return replace(
            patterns,
            condition_columns={"level": joined_names(entries, self.levels.names, "+")},
            notes=notes if attributes.shape[1] else {},
        )

    def _split(self, intents: Bits) -> tuple[Mask, Mask]:
        """Concepts x levels x conditions, and concepts x gene attributes."""
        held = unpack(intents, self.context.table.shape[1])
        shape = (len(self.levels.names), len(self.data.conditions))
        return held[:, : np.prod(shape)].reshape(len(held), *shape), held[:, np.prod(shape) :]


def joined_names(held: Mask, names: Any, separator: str) -> np.ndarray:
    """For each row, the names of its true columns as one text."""
    if not held.size:
        return np.full(len(held), "", object)
    bits = pack(held)
    keys = bits[:, 0] if bits.shape[1] == 1 else bits.view(f"V{8 * bits.shape[1]}")[:, 0]
    _, first, back = np.unique(keys, return_index=True, return_inverse=True)
    texts = [separator.join(np.asarray(names, object)[row]) for row in held[first]]
    return np.asarray(np.array(texts, object)[back])
