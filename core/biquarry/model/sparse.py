"""A sparse matrix that is worked through in chunks of samples, so that it need not fit in memory.

Its source may be an array in memory, a file or a Dask array. A selection or a changed matrix is
held in memory if it is small. A large one is computed from the source again in each pass.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from biquarry.model.arrays import Floats, Ints
from biquarry.model.errors import InputError
from biquarry.model.run import Run, no_display
from biquarry.model.storage import MAX_DENSE_ENTRIES, By, Change, Selection, Storage

Source = Callable[[Ints | slice], Any]
"""Gives some samples x all genes, as `canonical` returns them."""

_CHUNK_ENTRIES, _HELD_ENTRIES = 2**26, 2 * 10**8  # with the zeros
_MOST_THREADS = 4  # since each holds a few chunks
_MANY_CHUNKS = 20  # a pass over more has a progress bar
_run: ContextVar[Run] = ContextVar("run")


class _Totals(NamedTuple):
    lowest: float
    highest: float
    sums: dict[By, Floats]
    n_positive: dict[By, Ints]


class Sparse(Storage):
    """An entry that is not stored is zero, not missing. `step` is the samples in a chunk."""

    def __init__(self, source: Source, shape: tuple[int, ...], step: int = 1) -> None:
        self._source, self.shape = source, shape
        self._step = step * max(_CHUNK_ENTRIES // max(shape[0] * step, 1), 1)

    @classmethod
    def of(cls, values: Any) -> Self:
        """From genes x samples in memory. A SciPy matrix with read-only values is not copied."""
        from scipy.sparse import csr_array

        is_shared = getattr(values, "format", "") == "csc" and values.data.flags.writeable
        held = canonical(csr_array(values.T, copy=is_shared))
        return cls(partial(_from_memory, held), values.shape)

    @property
    def extent(self) -> tuple[float, float]:
        return self._totals.lowest, self._totals.highest

    @property
    def sparse(self) -> Any:
        return self._by_sample().T.tocsr()

    @cached_property
    def dense(self) -> Floats:  # type: ignore[override]
        values = self.rows(slice(None))
        values.flags.writeable = False
        return values

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "dense"}

    def rows(self, genes: Selection) -> Floats:
        n_genes, n_samples = len(np.arange(self.shape[0])[genes]), self.shape[1]
        if n_genes * n_samples > MAX_DENSE_ENTRIES:
            raise InputError(
                f"This step needs a dense matrix, and {n_genes:,} x {n_samples:,} values would "
                f"take {8e-9 * n_genes * n_samples:,.0f} GB. The limit is {MAX_DENSE_ENTRIES:,} "
                "values. Keep fewer genes with --top-genes, sum the cells with --pseudobulk, or "
                "choose a miner that takes sparse data."
            )
        values = np.empty((n_genes, n_samples))
        for samples, part in self._each(lambda samples, chunk: (samples, chunk[:, genes])):
            values[:, samples] = part.toarray().T
        return values

    def take(self, genes: Selection, samples: Selection) -> Sparse:
        rows, columns = np.arange(self.shape[0])[genes], np.arange(self.shape[1])[samples]
        is_whole = np.array_equal(rows, np.arange(self.shape[0]))
        source = partial(_selected, self._source, None if is_whole else rows, columns)
        return self._derived(source, (len(rows), len(columns)))

    def mapped(self, change: Change) -> Sparse:
        positions = np.arange(self.shape[1], dtype=np.int32)
        return self._derived(partial(_changed, self._source, change, positions), self.shape)

    def product(self, right: Any) -> Floats:
        total = np.zeros((self.shape[0], *right.shape[1:]))
        for part in self._each(lambda samples, chunk: chunk.T @ right[samples].astype(float)):
            total += part.toarray() if hasattr(part, "toarray") else part
        return total

    def left_product(self, left: Floats) -> Floats:
        used = np.flatnonzero(np.atleast_2d(left).any(axis=0))
        weights = np.ascontiguousarray(left[..., used].T, float)
        return np.concatenate([*self._each(lambda _, chunk: chunk[:, used] @ weights)]).T

    def sums(self, by: By) -> Floats:
        return self._totals.sums[by].copy()

    def n_observed(self, by: By) -> Ints:
        n_lines, length = self.shape if by == "gene" else self.shape[::-1]
        return np.full(n_lines, length)

    def n_positive(self, by: By) -> Ints:
        return self._totals.n_positive[by].copy()

    def variances(self, by: By) -> Floats:
        means = self.means(by)

        def of_chunk(samples: slice, chunk: Any) -> Floats:
            own = means if by == "gene" else means[samples]
            owners = chunk.indices if by == "gene" else _row_numbers(chunk)
            n_zeros = chunk.shape[by == "sample"] - np.bincount(owners, minlength=len(own))
            squares = np.bincount(owners, (chunk.data - own[owners]) ** 2, len(own))
            return np.asarray(squares + n_zeros * own**2)

        return self._averaged(_combined(list(self._each(of_chunk)), by), by)

    @cached_property
    def digest(self) -> bytes:
        """A hash of the stored values and their places, which the chunks' size does not affect."""
        digests = [hashlib.sha256() for _ in range(3)]
        for chunk in self._each(lambda _, chunk: chunk):
            arrays = np.diff(chunk.indptr), chunk.indices, chunk.data
            for digest, array, kind in zip(digests, arrays, ("<i4", "<i4", "<f8"), strict=True):
                digest.update(np.ascontiguousarray(array, kind).data)
        return b"".join(digest.digest() for digest in digests)

    @cached_property
    def _totals(self) -> _Totals:
        def of_chunk(samples: slice, chunk: Any) -> tuple[Any, ...]:
            doubles = _with_data(chunk, chunk.data.astype(float))
            signs = _with_data(chunk, (chunk.data > 0).astype(np.int32))
            zero = [0.0] * (chunk.nnz < chunk.shape[0] * chunk.shape[1])
            ends = [*zero, *([chunk.data.min(), chunk.data.max()] if chunk.nnz else [])]
            return ends, *(each.sum(axis=axis) for each in (doubles, signs) for axis in (0, 1))

        ends, *parts = zip(*self._each(of_chunk), strict=True)
        sums, counts = (
            {by: _combined(list(part), by) for by, part in zip(_SIDES, pair, strict=True)}
            for pair in (parts[:2], parts[2:])
        )
        known = np.concatenate(ends) if any(ends) else np.full(1, np.nan)
        return _Totals(float(known.min()), float(known.max()), sums, counts)

    def _derived(self, source: Source, shape: tuple[int, ...]) -> Sparse:
        derived = Sparse(source, shape)
        derived._step = self._step
        if shape[0] * shape[1] > _HELD_ENTRIES:
            return derived
        return Sparse(partial(_from_memory, derived._by_sample()), shape)

    def _by_sample(self) -> Any:
        from scipy.sparse import vstack

        chunks = list(self._each(lambda _, chunk: chunk))
        return chunks[0] if len(chunks) == 1 else vstack(chunks, format="csr")

    def _each[Outcome](self, work: Callable[[slice, Any], Outcome]) -> Iterator[Outcome]:
        """One pass. `work` gets each chunk, as samples x genes, and must not change it."""
        n_samples, run = self.shape[1], _run.get(None) or Run(threads=1)
        firsts = range(0, max(n_samples, 1), self._step)
        parts = [slice(first, min(first + self._step, n_samples)) for first in firsts]
        display = run.display if len(parts) > _MANY_CHUNKS else no_display
        return Run(threads=min(run.threads, _MOST_THREADS), display=display).map(
            lambda part: work(part, self._source(part)), parts, "Going through the cells"
        )


_SIDES: tuple[By, By] = "gene", "sample"


@contextmanager
def passes_on(run: Run) -> Iterator[None]:
    """Let the passes over sparse matrices use this run's threads and progress display."""
    token = _run.set(run)
    try:
        yield
    finally:
        _run.reset(token)


def canonical(values: Any) -> Any:
    """In compressed rows, sorted and without zeros, in single precision if that loses nothing."""
    from scipy.sparse import csr_array

    entries: Any = csr_array(values)
    try:
        entries.check_format()
    except ValueError as error:
        raise InputError(f"The sparse matrix is damaged: {error}") from None
    if not (entries.has_canonical_format and entries.data.all()):
        entries = entries.astype(np.float64)
        entries.sum_duplicates()
        entries.eliminate_zeros()
    if entries.dtype != np.float32:
        single = entries.data.astype(np.float32)
        is_exact = np.array_equal(single, entries.data)
        entries.data = single if is_exact else entries.data.astype(np.float64, copy=False)
    return entries


def _from_memory(held: Any, samples: Ints | slice) -> Any:
    if not isinstance(samples, slice):
        return held[samples]
    ends = held.indptr[samples.start : samples.stop + 1]
    own = slice(ends[0], ends[-1])
    arrays = held.data[own], held.indices[own], ends - ends[0]
    return type(held)(arrays, (len(ends) - 1, held.shape[1]))


def _selected(source: Source, genes: Ints | None, columns: Ints, samples: Ints | slice) -> Any:
    chosen = columns[samples]
    is_run = len(chosen) and (np.diff(chosen) == 1).all()
    chunk = source(slice(int(chosen[0]), int(chosen[-1]) + 1) if is_run else chosen)
    return chunk if genes is None else chunk[:, genes].sorted_indices()


def _changed(source: Source, change: Change, positions: Ints, samples: Ints | slice) -> Any:
    chunk = source(samples)
    columns = positions[samples].repeat(np.diff(chunk.indptr))
    return _with_data(chunk, change(chunk.data, chunk.indices, columns))


def _with_data(chunk: Any, data: Any) -> Any:
    return type(chunk)((data, chunk.indices, chunk.indptr), chunk.shape)


def _row_numbers(chunk: Any) -> Ints:
    return np.arange(chunk.shape[0]).repeat(np.diff(chunk.indptr))


def _combined(parts: list[Any], by: By) -> Any:
    """The chunks' totals for the whole matrix."""
    return np.sum(parts, axis=0) if by == "gene" else np.concatenate(parts)
