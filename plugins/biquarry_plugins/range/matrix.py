"""The matrix in the kernels' layout, and the conditions and errors of any gene set."""

from dataclasses import dataclass, replace
from decimal import Context
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from biquarry import Dataset, PatternSet, Run
from biquarry.kit import Floats, Ints, Mask, aligned_zeros, n_words, typical_counts, typical_spread

TOLERANCE = 1e-6  # data with two decimals often sit exactly on a bound
ENTRIES_AT_ONCE = 2**23


def rounded(threshold: float, direction: str) -> float:
    """A threshold to four digits, as a person would type it again."""
    return float(Context(prec=4, rounding=direction).create_decimal(threshold))


@dataclass(frozen=True)
class RangeMatrix:
    """Values in float32, divided by `unit`, with 0 for missing and in blocks of 32 conditions.

    Genes are in search order: by rising own support, then by id, whatever order they came in.
    """

    values: Floats
    gaps: Mask
    genes: pd.Index
    conditions: pd.Index
    own_support: Floats
    unit: float
    epsilon: float
    ratio: np.float32
    strata: Ints
    counts: Floats

    @classmethod
    def of(cls, data: Dataset, alpha: float, epsilon: float, min_support: float = 0) -> Self:
        """The genes whose own support reaches `min_support`: no others can be in a valid set."""
        own = np.fmax(np.abs(data.values), 0).sum(axis=1)
        rows = np.flatnonzero((own > 0) & (own >= min_support * (1 - TOLERANCE)))
        rows = rows[data.genes[rows].argsort()]
        rows = rows[np.argsort(own[rows].round(6), kind="stable")]
        kept = data.values[rows]
        kept[gaps := np.isnan(kept)] = 0
        unit = float(max(kept.max(initial=0), -kept.min(initial=0))) or 1.0
        values = aligned_zeros(len(rows), 32 * -(-kept.shape[1] // 32))
        np.divide(kept, unit, out=values[:, : kept.shape[1]])
        ratio = np.float32((1 + alpha) * (1 + TOLERANCE))
        ids, for_null = (
            (data.genes[rows], data.conditions),
            (data.strata, typical_counts(data)[rows]),
        )
        return cls(values, gaps, *ids, own[rows] / unit, unit, epsilon, ratio, *for_null)

    @cached_property
    def allowed_errors(self) -> Ints:
        """For each number of genes, the errors that such a set may have in a condition."""
        sizes = np.arange(len(self.genes) + 2)
        return np.minimum((self.epsilon * sizes + 1e-9).astype(np.int64), sizes - 1)

    def scaled(self, min_support: float) -> float:
        """The lowest support, in the units of `values`, that meets a threshold."""
        return min_support * (1 - TOLERANCE) / self.unit

    def reaching(self, floor: float) -> Self:
        """Only the genes whose own support, in the units of `values`, is at least `floor`."""
        kept = slice(int(np.argmax(np.append(self.own_support, np.inf) >= floor)), None)
        return replace(
            self,
            values=self.values[kept],
            gaps=self.gaps[kept],
            genes=self.genes[kept],
            own_support=self.own_support[kept],
            counts=self.counts[kept],
        )

    @property
    def observed(self) -> Floats:
        """The values with their gaps, and without the padding."""
        return np.where(self.gaps, np.nan, self.values[:, : len(self.conditions)])

    @cached_property
    def ordered(self) -> tuple[Floats, Ints, Floats]:
        """The fields of the grow kernels' `Sorted`."""
        by_condition = np.sort(np.ascontiguousarray(self.observed.T))
        seen = ~np.isnan(by_condition)
        return by_condition, seen.sum(axis=1), np.sort(by_condition[seen])

    @cached_property
    def faint(self) -> float:
        """Nearer to zero, values agree for other reasons, as those of genes without reads do."""
        return 0.5 * typical_spread(self.observed)[1]

    def with_observed(self, observed: Floats) -> Self:
        """The same genes with their values permuted, and the gaps in the same places."""
        values = aligned_zeros(*self.values.shape)
        values[:, : len(self.conditions)] = np.nan_to_num(observed)
        return replace(self, values=values)

    def gene_sets(self, offsets: Ints, rows: Ints, supports: Floats) -> PatternSet:
        """Gene sets as patterns that have no conditions yet."""
        no_conditions = np.zeros((len(supports), n_words(len(self.conditions))), np.uint64)
        scores = {"range_support": supports.astype(float) * self.unit}
        return PatternSet(self.genes, self.conditions, offsets, rows, no_conditions, scores)

    def with_entries(self, sets: PatternSet, run: Run) -> PatternSet:
        """Gene sets with their supporting conditions and their error entries."""
        from biquarry_plugins.range import support_kernels as kernels

        conditions = np.zeros_like(sets.condition_bits)
        errors = np.zeros((len(sets.gene_rows) if self.epsilon else 0, conditions.shape[1]), "u8")

        def mark(part: slice) -> None:
            kernels.mark_entries(
                self.values,
                self.allowed_errors,
                self.ratio,
                sets.offsets[part.start : part.stop + 1],
                sets.gene_rows,
                kernels.empty_stack(self.values, int(sets.n_genes[part].max())),
                conditions[part].view(np.uint32),
                errors.view(np.uint32),
            )

        run.each(mark, len(sets), self.sets_at_once, "Marking entries")
        return replace(sets, condition_bits=conditions, error_bits=errors if self.epsilon else None)

    @property
    def sets_at_once(self) -> int:
        """How many gene sets make a short piece of work."""
        return max(1, ENTRIES_AT_ONCE // 2 // self.values.shape[1])
