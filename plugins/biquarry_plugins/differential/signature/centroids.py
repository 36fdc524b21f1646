"""Nearest shrunken centroids (Tibshirani, Hastie, Narasimhan and Chu 2002).

A gene's spread s is its pooled standard deviation within classes, plus the median of those. With
m = sqrt(1 / class size - 1 / n) and d = (class mean - mean) / (m s), a class's centroid is

    mean + m s sign(d) max(|d| - shrinkage, 0).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from biquarry.kit import Floats, Ints, filled, stratified_folds

_STEPS, _FOLDS = 30, 5  # the first as in pamr


@dataclass(frozen=True, eq=False)
class Centroids:
    """Each array has a row for each gene. The last two have a column for each class."""

    means: Floats
    spreads: Floats
    errors: Floats
    differences: Floats

    @classmethod
    def of(cls, values: Floats, classes: Ints) -> Self:
        """From genes x samples, and each sample's class, counted from 0."""
        values, members = filled(values), np.eye(classes.max() + 1)[classes]
        sizes, means = members.sum(axis=0), values.mean(axis=1, keepdims=True)
        own = values @ members / sizes
        squares = np.sum((values - own[:, classes]) ** 2, axis=1, keepdims=True)
        pooled = np.sqrt(squares / max(len(classes) - len(sizes), 1))
        spreads = pooled + (np.median(pooled) or 1)
        errors = np.sqrt(1 / sizes - 1 / len(classes)) * spreads
        return cls(means, spreads, errors, (own - means) / errors)

    def shrunken(self, shrinkage: float) -> Floats:
        left = np.sign(self.differences) * (np.abs(self.differences) - shrinkage).clip(0)
        return np.asarray(self.means + self.errors * left)


def evidence(values: Floats, centroids: Floats, spreads: Floats) -> Floats:
    """Samples x classes: the log evidence under equal priors. A missing value gives none."""
    squares = [np.nansum(((values - own[:, None]) / spreads) ** 2, axis=0) for own in centroids.T]
    return np.asarray(-np.transpose(squares) / 2)


def best_shrinkage(values: Floats, classes: Ints, rng: np.random.Generator) -> float:
    """The largest of even steps with the best balanced accuracy in inner folds."""
    steps = np.linspace(0, np.abs(Centroids.of(values, classes).differences).max(), _STEPS)
    worth, scores = 1 / np.bincount(classes)[classes], np.zeros(_STEPS)
    for is_held in stratified_folds(classes, _FOLDS, rng):
        fitted, held = Centroids.of(values[:, ~is_held], classes[~is_held]), values[:, is_held]
        for place, step in enumerate(steps):
            predicted = evidence(held, fitted.shrunken(step), fitted.spreads).argmax(axis=1)
            scores[place] += worth[is_held] @ (predicted == classes[is_held])
    # The last step leaves no gene, and without folds nothing speaks for shrinking.
    return float(steps[:-1][scores[:-1] >= scores[:-1].max() - 1e-9][-1]) if scores.any() else 0.0
