"""Many patterns, held as arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from biquarry.model.arrays import (
    Bits,
    Floats,
    Ints,
    Mask,
    count_bits,
    gather,
    n_words,
    offsets_of,
    pack,
    unpack,
)
from biquarry.model.errors import InputError, examples
from biquarry.model.pattern import Pattern

Columns = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False, repr=False)
class PatternSet:
    """A sequence of patterns over the `genes` and `conditions` of one matrix.

    Pattern i has the genes at `gene_rows[offsets[i]:offsets[i + 1]]` and the conditions set in
    `condition_bits[i]`. `error_bits` and `gene_columns` run along `gene_rows`; `condition_columns`
    run along the set bits, pattern after pattern. A value that a pattern lacks is NaN or None.

    Parameters
    ----------
    genes, conditions : pandas.Index
        The ids of the matrix.
    offsets, gene_rows : ndarray of int
        Each pattern's genes, as positions in `genes`.
    condition_bits : ndarray of uint64
        Each pattern's conditions, as a row of bits.
    scores, notes : mapping of str to ndarray
        A number or a text for each pattern.
    gene_columns, condition_columns : mapping of str to ndarray
        A value for each gene or condition of each pattern. The core reads `sign` and `weight`.
    error_bits : ndarray of uint64, optional
        For each gene of each pattern, the conditions in which it is a tolerated error.

    Examples
    --------
    >>> found = [bq.Pattern(["a", "b"], ["x"], {"score": 2}), bq.Pattern(["c"], ["x", "y"])]
    >>> patterns = bq.PatternSet.of(found, pd.Index(list("abc")), pd.Index(list("xy")))
    >>> patterns.n_genes
    array([2, 1])
    >>> patterns[patterns.n_conditions > 1][0].genes
    ['c']
    """

    genes: pd.Index
    conditions: pd.Index
    offsets: Ints
    gene_rows: Ints
    condition_bits: Bits
    scores: Mapping[str, Floats] = field(default_factory=dict)
    notes: Columns = field(default_factory=dict)
    gene_columns: Columns = field(default_factory=dict)
    condition_columns: Columns = field(default_factory=dict)
    error_bits: Bits | None = None

    @classmethod
    def of(cls, patterns: Iterable[Pattern], genes: pd.Index, conditions: pd.Index) -> Self:
        """Collect single patterns into a set.

        Parameters
        ----------
        patterns : iterable of Pattern
            They keep their order.
        genes, conditions : pandas.Index
            The ids of the matrix.

        Returns
        -------
        PatternSet

        Raises
        ------
        InputError
            If a pattern has a gene or condition that is not among these ids.
        """
        listed = list(patterns)
        rows = [_positions(p.genes, genes, "genes") for p in listed]
        columns = [_positions(p.conditions, conditions, "conditions") for p in listed]
        held = np.zeros((len(listed), len(conditions)), bool)
        for mask, positions in zip(held, columns, strict=True):
            mask[positions] = True
        singles = [np.zeros(1, int)] * len(listed)
        return cls(
            genes,
            conditions,
            offsets_of([len(positions) for positions in rows]),
            np.concatenate([np.zeros(0, int), *rows]).astype(np.int32),
            pack(held),
            scores=_stacked([_boxed(p.scores) for p in listed], singles),
            notes=_stacked([_boxed(p.notes) for p in listed], singles),
            gene_columns=_stacked(
                [p.gene_columns for p in listed], [np.arange(len(r)) for r in rows]
            ),
            condition_columns=_stacked(
                [p.condition_columns for p in listed], [np.argsort(c) for c in columns]
            ),
            error_bits=np.concatenate([_error_bits(p, conditions) for p in listed])
            if any(p.errors for p in listed)
            else None,
        )

    @classmethod
    def from_masks(
        cls,
        rows: ArrayLike,
        columns: ArrayLike,
        genes: pd.Index,
        conditions: pd.Index,
        **parts: Any,
    ) -> Self:
        """Make patterns from Boolean masks. This is the inverse of `to_masks`.

        Parameters
        ----------
        rows, columns : array_like of bool
            Patterns x genes and patterns x conditions.
        genes, conditions : pandas.Index
            The ids of the matrix.
        **parts
            Further fields of the set, such as `scores`.

        Returns
        -------
        PatternSet
        """
        down, across = np.asarray(rows), np.asarray(columns)
        shapes = [(*down.shape[:1], len(ids)) for ids in (genes, conditions)]
        if not down.size and not across.size:
            down, across = np.zeros((0, len(genes))), np.zeros((0, len(conditions)))
        elif [down.shape, across.shape] != shapes or not all(
            mask.dtype == bool or np.isin(mask, (0, 1)).all() for mask in (down, across)
        ):
            raise InputError(
                f"Masks hold True and False, as patterns x {len(genes)} genes and patterns x "
                f"{len(conditions)} conditions. These are {down.shape} and {across.shape}."
            )
        offsets = offsets_of(np.count_nonzero(down, axis=1))
        members = np.nonzero(down)[1]
        return cls(genes, conditions, offsets, members.astype(np.int32), pack(across != 0), **parts)

    @cached_property
    def n_genes(self) -> Ints:
        """Each pattern's number of genes."""
        return np.diff(self.offsets)

    @cached_property
    def n_conditions(self) -> Ints:
        """Each pattern's number of conditions."""
        return count_bits(self.condition_bits)

    @cached_property
    def condition_offsets(self) -> Ints:
        """Where each pattern starts in `condition_columns`."""
        return offsets_of(self.n_conditions)

    @property
    def names(self) -> list[str]:
        """The patterns' names in tables and files: pattern_0, pattern_1 and so on."""
        return [f"pattern_{number}" for number in range(len(self))]

    @property
    def signs(self) -> Floats:
        """Along `gene_rows`: -1 where the `sign`, or else the `weight`, is negative; or 1."""
        given = self._numbers("sign")
        return np.where(np.where(np.isnan(given), self._numbers("weight"), given) < 0, -1.0, 1.0)

    @property
    def weights(self) -> Floats:
        """Along `gene_rows`: the sign times the size of the `weight`, which is 1 if absent."""
        return self.signs * np.abs(np.nan_to_num(self._numbers("weight"), nan=1))

    @property
    def has_signs(self) -> Mask:
        """Which patterns give their genes a direction."""
        is_signed = ~np.isnan(self._numbers("sign")) | (self._numbers("weight") < 0)
        return np.diff(offsets_of(is_signed)[self.offsets]) > 0

    def _numbers(self, name: str) -> Floats:
        if name not in self.gene_columns:
            return np.full(len(self.gene_rows), np.nan)
        return pd.to_numeric(pd.Series(self.gene_columns[name]), errors="coerce").to_numpy(float)

    def rows(self, number: int) -> Ints:
        """The positions of one pattern's genes.

        Parameters
        ----------
        number : int
            The pattern's number, counted from 0.

        Returns
        -------
        ndarray of int
            Positions in `genes`, in the pattern's own order.
        """
        return self.gene_rows[self.offsets[number] : self.offsets[number + 1]]

    def columns(self, number: int) -> Ints:
        """The positions of one pattern's conditions.

        Parameters
        ----------
        number : int
            The pattern's number, counted from 0.

        Returns
        -------
        ndarray of int
            Positions in `conditions`, in rising order.
        """
        return np.flatnonzero(unpack(self.condition_bits[number], len(self.conditions)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Pattern]:
        return map(self._pattern, range(len(self)))

    @overload
    def __getitem__(self, which: int | np.integer[Any]) -> Pattern: ...
    @overload
    def __getitem__(self, which: slice | Sequence[int] | Ints | Mask) -> Self: ...
    def __getitem__(self, which: Any) -> Pattern | Self:
        """One pattern by number, or a PatternSet by slice, numbers or Boolean mask."""
        if isinstance(which, int | np.integer):
            return self._pattern(range(len(self))[which])
        if isinstance(which, slice):
            chosen = np.arange(*which.indices(len(self)))
        else:
            chosen = np.arange(len(self))[which]
        entries = gather(self.offsets, chosen)
        places = gather(self.condition_offsets, chosen) if self.condition_columns else chosen
        return replace(
            self,
            offsets=offsets_of(self.n_genes[chosen]),
            gene_rows=self.gene_rows[entries],
            condition_bits=self.condition_bits[chosen],
            scores=_taken(self.scores, chosen),
            notes=_taken(self.notes, chosen),
            gene_columns=_taken(self.gene_columns, entries),
            condition_columns=_taken(self.condition_columns, places),
            error_bits=None if self.error_bits is None else self.error_bits[entries],
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PatternSet):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"PatternSet({len(self):,} patterns)"

    def to_frame(self, genes: bool = True) -> pd.DataFrame:
        """One row a pattern: its sizes, scores and notes.

        Parameters
        ----------
        genes : bool
            Whether to add the column `genes`, with a tuple of ids for each pattern.

        Returns
        -------
        DataFrame
        """
        columns: dict[str, Any] = {"n_genes": self.n_genes, "n_conditions": self.n_conditions}
        columns |= {**self.scores, **self.notes}
        if genes:
            ids = tuple(self._ids[0][self.gene_rows])
            lists = [ids[first:end] for first, end in pairwise(self.offsets.tolist())]
            columns.setdefault("genes", pd.Series(lists, dtype=object))
        return pd.DataFrame(columns).rename_axis("pattern")

    def to_masks(self) -> tuple[Mask, Mask]:
        """Patterns x genes and patterns x conditions, as in scikit-learn's `biclusters_`."""
        rows = np.zeros((len(self), len(self.genes)), bool)
        rows[np.repeat(np.arange(len(self)), self.n_genes), self.gene_rows] = True
        return rows, unpack(self.condition_bits, len(self.conditions))

    def over(self, genes: pd.Index, conditions: pd.Index) -> Self:
        """The same patterns, placed in another matrix that has their genes and conditions.

        Parameters
        ----------
        genes, conditions : pandas.Index
            The ids of the other matrix, in its order.

        Returns
        -------
        PatternSet
            Its positions refer to the other matrix.

        Raises
        ------
        InputError
            If a pattern has a gene or condition that is not among these ids.
        """
        if not conditions.equals(self.conditions):
            return self.of(self, genes, conditions)
        if genes.equals(self.genes):
            return self
        rows = genes.get_indexer(self.genes).astype(np.int32)[self.gene_rows]
        _refuse_unknown(self.genes[np.unique(self.gene_rows[rows < 0])], "genes")
        return replace(self, genes=genes, gene_rows=rows)

    @cached_property
    def _ids(self) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
        return self.genes.to_numpy(object), self.conditions.to_numpy(object)

    def _pattern(self, number: int) -> Pattern:
        gene_ids, condition_ids = self._ids
        genes = gene_ids[self.rows(number)]
        entries = slice(*self.offsets[number : number + 2])
        places = slice(*self.condition_offsets[number : number + 2])
        errors: Iterable[tuple[str, str]] = ()
        if self.error_bits is not None:
            rows, columns = np.nonzero(unpack(self.error_bits[entries], len(condition_ids)))
            errors = zip(genes[rows], condition_ids[columns], strict=True)
        return Pattern(
            genes,
            condition_ids[self.columns(number)],
            {name: s[number] for name, s in self.scores.items() if not np.isnan(s[number])},
            {name: n[number] for name, n in self.notes.items() if n[number] is not None},
            _present(_taken(self.gene_columns, entries)),
            _present(_taken(self.condition_columns, places)),
            errors,
        )


def _positions(ids: list[str], known: pd.Index, what: str) -> Ints:
    _refuse_unknown([name for name in ids if name not in known], what)
    if len(set(ids)) < len(ids):
        raise InputError(f"A pattern names one of its {what} twice.")
    return np.array([known.get_loc(name) for name in ids], np.int64)


def _refuse_unknown(unknown: Sequence[str] | pd.Index, what: str) -> None:
    if len(unknown):
        raise InputError(
            f"A pattern has {what} that are not in the data: {examples(unknown)}. "
            "Patterns hold the data's ids, never positions."
        )


def _error_bits(pattern: Pattern, conditions: pd.Index) -> Bits:
    if not pattern.errors:
        return np.zeros((len(pattern.genes), n_words(len(conditions))), np.uint64)
    rows = {gene: row for row, gene in enumerate(pattern.genes)}
    columns = {condition: conditions.get_loc(condition) for condition in pattern.conditions}
    mask = np.zeros((len(rows), len(conditions)), bool)
    for gene, condition in pattern.errors:
        if gene not in rows or condition not in columns:
            raise InputError(f"The error {(gene, condition)} lies outside its pattern.")
        mask[rows[gene], columns[condition]] = True
    return pack(mask)


def _boxed(values: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {name: [value] for name, value in values.items()}


def _stacked(parts: Sequence[Mapping[str, list[Any]]], orders: Sequence[Ints]) -> Columns:
    """Each named column of all the parts, end to end, with a gap where a part lacks it."""
    stacked = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        values = [
            part[name][place] if name in part else None
            for part, order in zip(parts, orders, strict=True)
            for place in order
        ]
        column = pd.Series(values).to_numpy()
        stacked[name] = np.array(values, object) if column.dtype == object else column
    return stacked


def _taken(columns: Columns, which: slice | Ints) -> Columns:
    return {name: column[which] for name, column in columns.items()}


def _present(columns: Columns) -> Columns:
    return {name: column for name, column in columns.items() if not pd.isna(column).all()}
