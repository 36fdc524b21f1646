"""The genes' profiles as the search for modules sees them: robust, scaled and whitened."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from biquarry.kit import MANY_GENES, Floats, Mask, highest, standardised

PRIOR_DEGREES = 4  # of a gene's variance, a usual value in limma's fits
_FEWEST_FOR_MODE = 8  # dimensions; in fewer, the correlations of noise hardly peak at zero
_MOST_AXES = 200  # few compendia have more factors, and the time grows with their number


@dataclass(frozen=True)
class Profiles:
    """Centred genes x samples in single precision, in which no one sample stands out.

    Each gene is divided by `scales`, the square root of its standard deviation. That is halfway
    between trusting the genes that vary most and treating all alike.
    """

    values: Floats
    scales: Floats
    n_adjusted: int = 0
    """The degrees of freedom that covariates have taken."""

    @classmethod
    def of(cls, values: Floats, n_adjusted: int = 0) -> Self:
        """A missing value counts as its gene's mean."""
        is_seen, z = ~np.isnan(values), standardised(values).astype(np.float32)
        deviations = np.sum(z * values, axis=1, where=is_seen) / is_seen.sum(axis=1).clip(1)
        scales = np.sqrt((deviations / (deviations.max() or 1)).clip(1e-12)).astype(np.float32)
        if len(z) >= MANY_GENES:
            levels = _levels(z, is_seen, deviations, z.shape[1] - 1 - n_adjusted)
            z -= is_seen * levels * z.any(axis=1, keepdims=True)
            noise = np.abs(z).sum(axis=0) / is_seen.sum(axis=0).clip(1)
            z /= np.maximum(noise, np.median(noise) / 2).clip(1e-6)
        # A gene's most extreme value is drawn in to its second, so a module takes two samples.
        sizes = np.abs(z)
        np.put_along_axis(sizes, sizes.argmax(axis=1)[:, None], 0, axis=1)
        bounds = sizes.max(axis=1, keepdims=True)
        np.clip(z, -bounds, bounds, out=z)
        z -= z.mean(axis=1, keepdims=True)
        z *= scales[:, None]
        return cls(z, scales, n_adjusted)

    @cached_property
    def squares(self) -> Floats:
        return np.asarray(np.einsum("gs,gs->g", self.values, self.values), float)

    @property
    def degrees(self) -> int:
        """The dimensions in which a gene can vary."""
        return max(self.values.shape[1] - 1 - self.n_adjusted, 1)

    @property
    def noise_edge(self) -> float:
        """The largest variance of an axis of independent noise (Marchenko and Pastur 1967)."""
        n_genes, n_samples = self.values.shape
        return float((1 + (n_samples / n_genes) ** 0.5) ** 2 * self.squares.mean() / self.degrees)

    def n_factors(self, variances: Floats) -> int:
        """The number of axes that stand out of the noise. One is left to measure the noise by."""
        return min(int(np.count_nonzero(variances > self.noise_edge)), self.degrees - 1)


def _levels(z: Floats, is_seen: Mask, deviations: Floats, degrees: int) -> Floats:
    """What the quietest quarter of the genes share, in the amount that most genes have of it."""
    quiet = highest(np.where(deviations > 0, -deviations, -np.inf), len(z) // 4)
    counts = is_seen[quiet].sum(axis=0).clip(1)
    means = (z[quiet].sum(axis=0) / counts).astype(np.float32)
    slopes = np.sort(z @ means / np.einsum("gs,s->g", is_seen, means**2).clip(1e-30))
    if degrees < _FEWEST_FOR_MODE:
        return np.asarray(means * np.median(slopes))
    half = len(z) // 2
    first = np.argmin(slopes[half:] - slopes[: len(z) - half])  # of the densest half
    return np.asarray(means * slopes[first : first + half + 1].mean())


@dataclass(frozen=True)
class PrincipalAxes:
    """Genes x axes, the axes' variances, which fall, and the rank of the whole matrix."""

    scores: Floats
    variances: Floats
    n_dimensions: int
    vectors: Floats
    """Columns x axes, if they were asked for."""

    @classmethod
    def of(cls, profiles: Floats, keep_vectors: bool = False) -> Self:
        is_tall = keep_vectors or len(profiles) >= profiles.shape[1]
        products = profiles.T @ profiles if is_tall else profiles @ profiles.T
        squares, vectors = (part[..., ::-1] for part in np.linalg.eigh(products))
        rank = int(np.count_nonzero(squares > 1e-5 * squares[0]))
        count = min(rank, _MOST_AXES)
        squares, vectors = squares[:count], np.ascontiguousarray(vectors[:, :count])
        scores = profiles @ vectors if is_tall else vectors * np.sqrt(squares)
        n_dimensions = rank if is_tall else profiles.shape[1] - 1
        return cls(scores, squares / len(profiles), n_dimensions, vectors)

    def whitened(self, n_factors: int) -> WhitenedGenes:
        """With the first `n_factors` axes shrunk to the variance of the next."""
        variances = self.variances.clip(max=self.variances[min(n_factors, len(self.variances) - 1)])
        vectors = self.scores * np.sqrt(variances / self.variances)
        squares = np.einsum("ga,ga->g", vectors, vectors)
        typical, variances = np.median(squares[squares > 0]), variances / variances[0]
        prior = PRIOR_DEGREES * typical * np.sum(variances**2) / variances.sum() ** 2
        vectors /= np.sqrt(squares + prior)[:, None]
        return WhitenedGenes(vectors, np.sqrt(squares / typical), variances)


@dataclass(frozen=True)
class WhitenedGenes:
    """Genes x axes, scaled so that a product with a unit vector is a moderated correlation.

    The moderation adds a typical gene's variance to each gene's own, as limma does (Smyth 2004).
    `sizes` are the genes' lengths before that, relative to a typical one.
    """

    vectors: Floats
    sizes: Floats
    variances: Floats

    @cached_property
    def squares(self) -> Floats:
        return np.asarray(np.einsum("ga,ga->g", self.vectors, self.vectors))

    def degrees_of_freedom(self, directions: Floats) -> Floats:
        """For each unit vector, those of what it leaves of a gene (Satterthwaite 1946)."""
        along, along_squared = (directions**2 @ self.variances**power for power in (1, 2))
        total = self.variances.sum() - along
        squares = np.sum(self.variances**2) - 2 * along_squared + along**2
        return np.asarray((total**2 / squares.clip(1e-6)).clip(1) + PRIOR_DEGREES)
