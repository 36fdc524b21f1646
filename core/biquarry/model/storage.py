"""A genes x samples matrix, dense or sparse, behind the few operations that both support."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from biquarry.model.arrays import Floats, Ints, Mask

By = Literal["gene", "sample"]
Selection = Ints | Mask | slice
Change = Callable[[Floats, Ints, Ints], Floats]
MAX_DENSE_ENTRIES = 10**9  # 8 GB, the same as the readers' default limit


class Storage(ABC):
    """The values of a Dataset, as `data.matrix` holds them.

    Code that keeps to these operations works on sparse data without making them dense, and on
    data that are larger than memory. Missing values add nothing to a product, and are left out of
    a statistic.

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
    def extent(self) -> tuple[float, float]:
        """The lowest and the highest value, or NaN if there are no values."""

    @property
    def is_complete(self) -> bool:
        """Whether no value is missing."""
        return bool((self.n_observed("gene") == self.shape[1]).all())

    @property
    @abstractmethod
    def sparse(self) -> Any:
        """All values in memory, as a SciPy array in compressed rows. Do not change it."""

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
    def take(self, genes: Selection, samples: Selection) -> Storage:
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
    def mapped(self, change: Change) -> Storage:
        """The matrix with its nonzero values changed. Zeros stay zeros.

        Parameters
        ----------
        change : callable
            It gets some values with the positions of their genes and samples, and returns new
            values. For a large matrix it is called again whenever the values are needed.

        Returns
        -------
        Storage
            A sparse one.
        """

    @abstractmethod
    def product(self, right: Any) -> Floats:
        """The matrix product `matrix @ right`, in which a missing value counts as zero.

        Parameters
        ----------
        right : ndarray or SciPy array in compressed rows, of shape (n_samples,) or (n_samples, k)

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
