"""A genes x samples matrix, dense or sparse, behind the few operations that both support."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from biquarry.model.arrays import Floats, Ints, Mask
from biquarry.model.errors import InputError

By = Literal["gene", "sample"]
Selection = Ints | Mask | slice
MAX_DENSE_ENTRIES = 10**9  # 8 GB, the same as the readers' default limit
_STORED_AT_ONCE = 2**22
_AXIS = {"gene": 1, "sample": 0}


class Storage(ABC):
    """The values of a Dataset, as `data.matrix` holds them.

    Code that keeps to these operations works on sparse data without making them dense. Missing
    values add nothing to a product, and are left out of a statistic.

    Attributes
    ----------
    shape : tuple of int
        The numbers of genes and of samples.
    dense : ndarray
        All values, read-only. A sparse matrix is made dense once, if its size allows.

    Examples
    --------
    >>> from scipy.sparse import csr_array
    >>> matrix = bq.Dataset(csr_array([[0, 4], [1, 1]]), ["a", "b"], ["x", "y"]).matrix
    >>> matrix.means("gene"), matrix.sums("sample"), matrix.rows([0])
    (array([2., 1.]), array([1., 5.]), array([[0., 4.]]))
    >>> matrix.product(np.array([1, -1]))
    array([-4.,  0.])
    """

    shape: tuple[int, ...]
    dense: Floats

    @property
    @abstractmethod
    def stored(self) -> Floats:
        """The entries that take memory: all of a dense matrix, and a sparse one's nonzero ones."""

    @property
    @abstractmethod
    def sparse(self) -> Any:
        """The values as a SciPy array in compressed rows. It may be shared, so do not change it."""

    @abstractmethod
    def rows(self, genes: Selection) -> Floats:
        """Some genes' values, as a dense array.

        Parameters
        ----------
        genes : ndarray or slice
            Their positions, or a Boolean mask.

        Returns
        -------
        ndarray
            These genes x all samples.
        """

    @abstractmethod
    def take(self, genes: Selection, samples: Selection) -> Self:
        """Some genes in some samples.

        Parameters
        ----------
        genes, samples : ndarray or slice
            Their positions, or Boolean masks.

        Returns
        -------
        Storage
            It is sparse if this one is.
        """

    @abstractmethod
    def product(self, right: Floats) -> Floats:
        """The matrix product `matrix @ right`, in which a missing value counts as zero.

        Parameters
        ----------
        right : ndarray of shape (n_samples,) or (n_samples, k)

        Returns
        -------
        ndarray of shape (n_genes,) or (n_genes, k)
        """

    @abstractmethod
    def left_product(self, left: Floats) -> Floats:
        """The matrix product `left @ matrix`, in which a missing value counts as zero.

        Parameters
        ----------
        left : ndarray of shape (n_genes,) or (k, n_genes)

        Returns
        -------
        ndarray of shape (n_samples,) or (k, n_samples)
        """

    @abstractmethod
    def sums(self, by: By) -> Floats:
        """The total of each gene or sample.

        Parameters
        ----------
        by : {"gene", "sample"}
            Whether to give a number for each gene or for each sample.

        Returns
        -------
        ndarray of float
            It is 0 where all values are missing.
        """

    @abstractmethod
    def n_observed(self, by: By) -> Ints:
        """The number of values that are not missing, for each gene or sample.

        Parameters
        ----------
        by : {"gene", "sample"}
            Whether to give a number for each gene or for each sample.

        Returns
        -------
        ndarray of int
            The zeros of a sparse matrix count as observed.
        """

    @abstractmethod
    def n_positive(self, by: By) -> Ints:
        """The number of values above zero, for each gene or sample.

        Parameters
        ----------
        by : {"gene", "sample"}
            Whether to give a number for each gene or for each sample.

        Returns
        -------
        ndarray of int
        """

    @abstractmethod
    def variances(self, by: By) -> Floats:
        """The variance of each gene or sample, with the divisor n and not n - 1.

        Parameters
        ----------
        by : {"gene", "sample"}
            Whether to give a number for each gene or for each sample.

        Returns
        -------
        ndarray of float
            It is NaN where all values are missing.
        """

    def means(self, by: By) -> Floats:
        """The mean of each gene or sample.

        Parameters
        ----------
        by : {"gene", "sample"}
            Whether to give a number for each gene or for each sample.

        Returns
        -------
        ndarray of float
            It is NaN where all values are missing.
        """
        return self._averaged(self.sums(by), by)

    def _averaged(self, totals: Floats, by: By) -> Floats:
        counts = self.n_observed(by)
        return np.asarray(totals / np.where(counts > 0, counts, np.nan))


class Dense(Storage):
    """A read-only array of doubles, with NaN for missing values."""

    def __init__(self, values: Any) -> None:
        self.dense = np.asarray(values, np.float64, order="C")
        if self.dense.flags.writeable and np.may_share_memory(self.dense, values):
            self.dense = self.dense.copy()
        self.dense.flags.writeable = False
        self.shape = self.dense.shape

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.dense.flags.writeable = False  # unpickling would allow writes

    @property
    def stored(self) -> Floats:
        return self.dense

    @property
    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array(self.dense)

    def rows(self, genes: Selection) -> Floats:
        return self.dense[genes]

    def take(self, genes: Selection, samples: Selection) -> Self:
        values = self.dense[genes][:, samples]
        values.flags.writeable = False
        return type(self)(values)

    def product(self, right: Floats) -> Floats:
        return self._without_gaps() @ right

    def left_product(self, left: Floats) -> Floats:
        return left @ self._without_gaps()

    def sums(self, by: By) -> Floats:
        return np.asarray(self._without_gaps().sum(axis=_AXIS[by]))

    def n_observed(self, by: By) -> Ints:
        return np.asarray(np.count_nonzero(~np.isnan(self.dense), axis=_AXIS[by]))

    def n_positive(self, by: By) -> Ints:
        return np.asarray(np.count_nonzero(self.dense > 0, axis=_AXIS[by]))

    def variances(self, by: By) -> Floats:
        centred = self.dense - np.expand_dims(self.means(by), _AXIS[by])
        return self._averaged(np.nansum(np.square(centred, out=centred), axis=_AXIS[by]), by)

    def _without_gaps(self) -> Floats:
        gaps = np.isnan(self.dense)
        return np.where(gaps, 0, self.dense) if gaps.any() else self.dense


class Sparse(Storage):
    """A SciPy matrix in compressed rows. An entry that it does not store is zero, not missing.

    Values stay in single precision if that loses nothing, and are computed with in double
    precision, a block of rows at a time. A matrix whose values are read-only is not copied.
    """

    def __init__(self, values: Any) -> None:
        from scipy.sparse import csr_array

        is_shared = getattr(values, "format", "") == "csr" and values.data.flags.writeable
        entries: Any = csr_array(values, copy=is_shared)
        if not (entries.has_canonical_format and entries.data.all()):
            entries = entries.astype(np.float64)
            entries.sum_duplicates()
            entries.eliminate_zeros()
        if entries.dtype != np.float32:
            single = entries.data.astype(np.float32)
            is_exact = np.array_equal(single, entries.data)
            entries.data = single if is_exact else entries.data.astype(np.float64, copy=False)
        entries.data.flags.writeable = False
        self._entries, self.shape = entries, entries.shape

    @property
    def stored(self) -> Floats:
        return np.asarray(self._entries.data)

    @property
    def sparse(self) -> Any:
        return self._entries

    @cached_property
    def dense(self) -> Floats:  # type: ignore[override]
        values = _densified(self._entries)
        values.flags.writeable = False
        return values

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "dense"}

    def rows(self, genes: Selection) -> Floats:
        return _densified(self._entries[genes])

    def take(self, genes: Selection, samples: Selection) -> Self:
        entries = self._entries[genes]
        entries = (
            entries
            if isinstance(samples, slice) and samples == slice(None)
            else entries[:, samples]
        )
        entries.sort_indices()
        entries.data.flags.writeable = False
        return type(self)(entries)

    def product(self, right: Floats) -> Floats:
        return np.concatenate([block @ right for _, block in self._blocks()])

    def left_product(self, left: Floats) -> Floats:
        is_used = np.atleast_2d(left).any(axis=0)
        return np.asarray(left[..., is_used] @ self._entries[is_used].astype(np.float64))

    def sums(self, by: By) -> Floats:
        return self._totals(by, lambda rows, block: block.data)

    def n_observed(self, by: By) -> Ints:
        return np.full(self.shape[1 - _AXIS[by]], self.shape[_AXIS[by]])

    def n_positive(self, by: By) -> Ints:
        return self._totals(by, lambda rows, block: block.data > 0).astype(np.int64)

    def variances(self, by: By) -> Floats:
        means = self.means(by)

        def squares(rows: slice, block: Any) -> Floats:
            is_by_gene = by == "gene"
            own = means[rows].repeat(np.diff(block.indptr)) if is_by_gene else means[block.indices]
            return np.asarray((block.data - own) ** 2)

        n_zeros = self.n_observed(by) - self._totals(by, lambda rows, block: np.ones(block.nnz))
        return self._averaged(self._totals(by, squares) + n_zeros * means**2, by)

    def _totals(self, by: By, of_entries: Callable[[slice, Any], Any]) -> Floats:
        totals = np.zeros(self.shape[1 - _AXIS[by]])
        for rows, block in self._blocks():
            block.data = np.asarray(of_entries(rows, block), np.float64)
            totals[rows if by == "gene" else slice(None)] += block.sum(axis=_AXIS[by])
        return totals

    def _blocks(self) -> Iterator[tuple[slice, Any]]:
        entries = self._entries
        step = max(self.shape[0] * _STORED_AT_ONCE // max(entries.nnz, 1), 1)
        for first in range(0, max(self.shape[0], 1), step):
            ends = entries.indptr[first : first + step + 1]
            own = slice(ends[0], ends[-1])
            arrays = entries.data[own].astype(np.float64), entries.indices[own], ends - ends[0]
            yield slice(first, first + step), type(entries)(arrays, (len(ends) - 1, self.shape[1]))


def storage_of(values: Any) -> Storage:
    """Wrap an array or a SciPy matrix. One with missing values is always stored densely."""
    if isinstance(values, Storage):
        return values
    if not hasattr(values, "tocsr"):
        return Dense(values)
    sparse = Sparse(values)
    return Dense(sparse.dense) if np.isnan(sparse.stored).any() else sparse


def frozen(values: Any) -> Any:
    """The array or SciPy matrix made read-only, so that a Storage need not copy it."""
    array = values.data if getattr(values, "format", "") == "csr" else values
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return values


def _densified(entries: Any) -> Floats:
    n_genes, n_samples = entries.shape
    if n_genes * n_samples > MAX_DENSE_ENTRIES:
        raise InputError(
            f"This step needs a dense matrix, and {n_genes:,} x {n_samples:,} values would take "
            f"{8e-9 * n_genes * n_samples:,.0f} GB. The limit is {MAX_DENSE_ENTRIES:,} values. "
            "Keep fewer genes with --top-genes, sum the cells with --pseudobulk, or choose a miner "
            "that takes sparse data."
        )
    return np.asarray(entries.astype(np.float64).toarray(order="C"))
