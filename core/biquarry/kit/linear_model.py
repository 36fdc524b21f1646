"""One linear model for each gene, and its moderated tests (Smyth 2004).

With the design X and a gene's weights W, the coefficients are b = V X'W y with V = (X'W X)^-1, and
s^2 is the weighted sum of squared residuals over its d degrees of freedom. Moderation takes the
genes' true variances to be drawn from s0^2 d0 / chi-square(d0), and replaces each s^2 by

    S = (d0 s0^2 + d s^2) / (d0 + d), on d0 + d degrees of freedom.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from biquarry.kit.jit import single_threaded
from biquarry.kit.variance_prior import variance_prior
from biquarry.model.arrays import Floats, Ints

_ENTRIES_AT_ONCE = 2**20
_SINGULAR = 1e-10  # of the largest eigenvalue of X'WX
_ROUNDING = 1e-13  # a residual that is this much smaller than the values is none


@dataclass(frozen=True, eq=False)
class LinearFit:
    """What `fit_linear` gives. Each array has a row for each gene.

    Attributes
    ----------
    coefficients : array of float
        Genes x columns of the design. Where gaps leave a choice, they are the smallest that fit.
    variances, degrees : array of float
        The residual variance, or NaN if nothing is left to estimate it, and its degrees of freedom.
    covariances : array of float
        Genes x tested x tested: V for the tested columns. It is NaN for a gene whose gaps leave
        their coefficients open.

    Examples
    --------
    >>> from biquarry import kit
    >>> design = np.array([[1.0, 0], [1, 0], [1, 1], [1, 1]])
    >>> fit = kit.fit_linear(np.array([[1.0, 3, 6, 8]]), design, n_tested=1)
    >>> fit.effects.round(6), fit.variances.round(6), fit.degrees
    (array([[5.]]), array([2.]), array([2.]))
    """

    coefficients: Floats
    variances: Floats
    degrees: Floats
    covariances: Floats

    @property
    def effects(self) -> Floats:
        """Genes x tested columns: their coefficients, or NaN where these are open."""
        tested = self.coefficients[:, self.coefficients.shape[1] - self.covariances.shape[1] :]
        return np.where(np.isnan(self.covariances[:, 0]), np.nan, tested)

    def moderated(self, means: Floats | None = None) -> Self:
        """The fit with each variance drawn towards those of all genes.

        Parameters
        ----------
        means : array of float, optional
            The genes' mean values. If they are given, s0^2 is a smooth function of them.

        Returns
        -------
        LinearFit
        """
        prior_degrees, prior = variance_prior(self.variances, self.degrees, means)
        own = self.degrees / np.maximum(prior_degrees + self.degrees, np.finfo(float).tiny)
        return replace(
            self,
            variances=own * np.nan_to_num(self.variances) + (1 - own) * prior,
            degrees=np.minimum(prior_degrees + self.degrees, self.degrees.sum()),
        )

    def t_test(self, column: int = 0) -> tuple[Floats, Floats]:
        """Test whether one coefficient is zero.

        Parameters
        ----------
        column : int
            Its place among the tested columns.

        Returns
        -------
        t, p : array of float
            The statistic and its two-sided p-value. Both are NaN where there is no variance.
        """
        from scipy.special import stdtr

        errors = np.sqrt(self._positive_variances * self.covariances[:, column, column])
        t = self.effects[:, column] / errors
        return t, np.asarray(2 * stdtr(self.degrees, -np.abs(t)))

    def f_test(self) -> tuple[Floats, Floats]:
        """Test whether all the tested coefficients are zero.

        Returns
        -------
        F, p : array of float
            The statistic and its p-value. Both are NaN where there is no variance.
        """
        from scipy.special import fdtrc

        effects = self.effects
        covariances = np.where(np.isnan(self.covariances), np.eye(len(effects.T)), self.covariances)
        squares = np.sum(effects * np.linalg.solve(covariances, effects[..., None])[..., 0], axis=1)
        f = squares / (len(effects.T) * self._positive_variances)
        return f, np.asarray(fdtrc(len(effects.T), self.degrees, f))

    @property
    def _positive_variances(self) -> Floats:
        return np.where(self.variances > 0, self.variances, np.nan)


def fit_linear(
    values: Floats, design: Floats, weights: Floats | None = None, n_tested: int = 0
) -> LinearFit:
    """Fit each gene by least squares, to the samples in which it has a value.

    Parameters
    ----------
    values : array of float
        Genes x samples, with NaN for a missing value.
    design : array of float
        Samples x columns, all of a size near 1. The columns to be tested come last.
    weights : array of float, optional
        A positive precision for each value. The design must then have full rank.
    n_tested : int
        The number of columns to be tested.

    Returns
    -------
    LinearFit

    Examples
    --------
    >>> from biquarry import kit
    >>> line = np.array([[1.0, 0], [1, 1], [1, 2], [1, 3]])
    >>> kit.fit_linear(np.array([[1, 3, np.nan, 7]]), line).coefficients.round(6)
    array([[1., 2.]])
    """
    (n_genes, n_samples), n_columns = values.shape, design.shape[1]
    fit = LinearFit(
        np.empty((n_genes, n_columns)),
        np.empty(n_genes),
        np.empty(n_genes),
        np.empty((n_genes, n_tested, n_tested)),
    )
    has_gaps = np.isnan(values).any(axis=1)
    with single_threaded():
        common = _inverses((design.T @ design)[None], n_tested)
        for are_gaps in (False, True):
            rows = np.flatnonzero(has_gaps == are_gaps)
            is_alike = not are_gaps and weights is None
            step = _ENTRIES_AT_ONCE // (4 * n_samples if is_alike else design.size) + 1
            for part in (rows[first : first + step] for first in range(0, len(rows), step)):
                own = values[part]
                precisions = 1.0 if weights is None else weights[part]
                if are_gaps:
                    precisions, own = precisions * ~np.isnan(own), np.nan_to_num(own)
                inverses, ranks, covariances = common
                if not is_alike:
                    products = (design.T * np.asarray(precisions)[:, None]) @ design
                    inverses, ranks, covariances = _inverses(products, n_tested, not are_gaps)
                sums = (precisions * own) @ design
                solved = sums @ inverses[0] if is_alike else (inverses @ sums[..., None])[..., 0]
                residuals = own - solved @ design.T
                squares = np.einsum("gs,gs->g", precisions * residuals, residuals)
                squares[squares <= _ROUNDING**2 * np.einsum("gs,gs->g", precisions * own, own)] = 0
                degrees = (np.count_nonzero(precisions, axis=1) if are_gaps else n_samples) - ranks
                fit.coefficients[part], fit.covariances[part] = solved, covariances
                fit.variances[part] = squares / np.where(degrees > 0, degrees, np.nan)
                fit.degrees[part] = degrees
    return fit


def _inverses(
    products: Floats, n_tested: int, are_regular: bool = False
) -> tuple[Floats, Ints, Floats]:
    """For a stack of X'WX: each one's pseudo-inverse, its rank, and V for the tested columns."""
    tested = slice(products.shape[1] - n_tested, None)
    if are_regular:
        inverses = np.linalg.inv(products)
        return inverses, np.full(len(products), products.shape[1]), inverses[:, tested, tested]
    sizes, directions = np.linalg.eigh(products)
    is_kept = sizes > _SINGULAR * sizes[:, -1:]
    inverses = directions / np.where(is_kept, sizes, np.inf)[:, None] @ directions.swapaxes(1, 2)
    # A coefficient is open if it changes along a direction that the samples do not fix.
    is_open = np.any((np.abs(directions[:, tested]) > 1e-6) & ~is_kept[:, None], axis=(1, 2))
    covariances = np.where(is_open[:, None, None], np.nan, inverses[:, tested, tested])
    return inverses, is_kept.sum(axis=1), covariances
