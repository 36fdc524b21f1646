"""Broad modules: genes that follow one profile, each with noise of its own."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from biquarry import Run
from biquarry.kit import Floats, Ints, Mask, filled, highest, log_choices, otsu_split, standardised
from biquarry_plugins.auto.background import MANY_GENES
from biquarry_plugins.auto.fit import Fit

MIN_GENES = 5
_CLIP = 3.5  # standard deviations, so that no single cell makes a correlation
_CORE = 10
_SHARE = 0.3  # of the core's gain, that a member needs
# Shares of a profile's variance between two levels. A normal profile has 0.64.
_WORTH_A_TRY, _TWO_LEVELS = 0.68, 0.8
_ROUNDS = 6
_SLIGHT = 0.7  # standard deviations
_OPPOSITE = 0.7  # of a typical member's gain, that a gene going the other way needs


def shapes_of(values: Floats) -> Floats:
    """Each gene as a vector of length 1, or 0, so that products are correlations."""
    clipped = standardised(filled(values)).clip(-_CLIP, _CLIP)
    return (standardised(clipped) / math.sqrt(values.shape[1])).astype(np.float32)


def modules_around(
    shapes: Floats, cores: Sequence[tuple[Ints, Floats]], max_genes: int, run: Run
) -> Iterator[Fit]:
    """For each core of genes and signs, the genes that follow its mean profile.

    This is one step. Repeated, it would draw most of real data's modules into their strongest.
    """
    levelled = _levelled(shapes)

    def around(part: Sequence[tuple[Ints, Floats]]) -> list[Fit]:
        profiles = np.array([_unit(signs @ shapes[rows]) for rows, signs in part], np.float32)
        gains = gains_of(profiles @ shapes.T, shapes.shape[1])
        return [fit for own in gains for fit in _module(shapes, levelled, own, max_genes)]

    parts = [cores[first : first + 32] for first in range(0, len(cores), 32)]
    return (fit for fits in run.map(around, parts, "Fitting modules") for fit in fits)


def _levelled(shapes: Floats) -> Floats:
    """A slight shift of whole arrays makes no group of samples. A large one is a pattern itself."""
    biases = np.median(shapes, axis=0)
    if len(shapes) < MANY_GENES or np.abs(biases).max() * math.sqrt(len(biases)) > _SLIGHT:
        return shapes
    levelled = shapes - biases * shapes.any(axis=1, keepdims=True)
    return np.asarray(levelled / np.linalg.norm(levelled, axis=1, keepdims=True).clip(1e-20))


def _module(shapes: Floats, levelled: Floats, gains: Floats, max_genes: int) -> list[Fit]:
    """The module as it is and, if it leads to one, as a shift between two groups of conditions."""
    if len(rows := _members(gains, max_genes)) < 3:
        return []
    fits = module_of(shapes, rows, gains[rows]), _two_levels(levelled, rows, max_genes)
    return [fit for fit in fits if fit and len(fit.rows) >= MIN_GENES]


def module_of(shapes: Floats, rows: Ints, gains: Floats) -> Fit:
    """These genes with their profile, in the conditions where it leaves its baseline."""
    (n_genes, n_conditions), members = shapes.shape, shapes[rows]
    squares = np.square(members @ _unit(members.sum(axis=0))).clip(max=0.999)
    cost = 0.5 * (n_conditions - 1) * math.log1p(np.sum(squares / (1 - squares)))
    columns, sign = _shifted_conditions(members)
    model = "coexpression" if len(columns) == n_conditions else "level"
    cost += log_choices(n_genes, len(rows))
    return Fit(model, rows, columns, np.full(len(rows), sign), gains, cost)


def _members(gains: Floats, max_genes: int) -> Ints:
    least = max(_SHARE * gains[highest(gains, _CORE)].min(), math.log(len(gains) / _CORE), 1)
    rows = np.flatnonzero(gains > least)
    if len(rows) > max_genes and np.count_nonzero(gains > least / 2) > 1.3 * len(rows):
        return highest(gains, max_genes)  # it has no edge of its own
    return rows


def _two_levels(shapes: Floats, rows: Ints, max_genes: int) -> Fit | None:
    """Split the conditions by the genes, and choose the genes by the split, until stable."""
    n_genes, n_conditions = shapes.shape
    is_high, share = otsu_split(shapes[rows].mean(axis=0))
    if share < _WORTH_A_TRY:
        return None
    for _ in range(_ROUNDS):
        correlations = shapes @ _unit(is_high - is_high.mean()).astype(np.float32)
        gains = gains_of(correlations, n_conditions)
        opposite = gains_of(-correlations, n_conditions)
        if len(rows := _members(gains, max_genes)) < 3:
            return None
        # Genes that go the other way tell the two groups apart just as well.
        profile = shapes[rows].sum(axis=0) - shapes[opposite >= gains[rows].min()].sum(axis=0)
        before, (is_high, share) = is_high, otsu_split(profile)
        if (before == is_high).all():
            break
    columns, sign = _smaller_side(is_high)
    if len(rows) != max_genes:  # a group with an edge gets its markers of both kinds
        least = max(_OPPOSITE * float(np.median(gains[rows])), math.log(n_genes))
        rows = np.union1d(rows, np.flatnonzero(opposite >= least))
        gains = np.maximum(gains, opposite)
    cost = log_choices(n_genes, len(rows)) + log_choices(n_conditions, len(columns))
    fit = Fit(
        "level", rows, columns, np.where(correlations[rows] < 0, -sign, sign), gains[rows], cost
    )
    return fit if share >= _TWO_LEVELS and len(columns) > 1 else None


def gains_of(correlations: Floats, n_conditions: int) -> Floats:
    """The log likelihood ratio of a regression on the profile, less the cost of its slope."""
    squares = np.square(correlations.clip(0, 0.9995))
    return np.asarray(-0.5 * (n_conditions - 2) * np.log1p(-squares) - 0.5 * math.log(n_conditions))


def _shifted_conditions(members: Floats) -> tuple[Ints, int]:
    """The conditions that leave the baseline, and which way. All of them, if there is no baseline.

    A baseline is half of the conditions, differing by no more than the error of a mean.
    """
    profile, n = members.mean(axis=0), members.shape[1]
    ranked = np.sort(profile)
    half = n // 2
    error = math.sqrt(members.var(axis=0).mean() / len(members))
    first = np.argmin(ranked[half:] - ranked[: n - half])
    shifts = profile - ranked[first : first + half + 1].mean()
    shifted = np.flatnonzero(np.abs(shifts) > 4 * error)
    is_clear = np.count_nonzero(np.abs(shifts) > 2.5 * error) <= 1.15 * len(shifted) + 0.03 * n
    if is_clear and 1 < len(shifted) <= half:
        return shifted, 1 if shifts[shifted].sum() >= 0 else -1
    is_high, share = otsu_split(profile)
    if share >= _TWO_LEVELS and 1 < is_high.sum() < n - 1:
        return _smaller_side(is_high)
    return np.arange(n), 1


def _smaller_side(is_high: Mask) -> tuple[Ints, int]:
    return (np.flatnonzero(is_high), 1) if is_high.mean() <= 0.5 else (np.flatnonzero(~is_high), -1)


def _unit(profile: Floats) -> Floats:
    return np.asarray(profile / max(float(np.linalg.norm(profile)), 1e-20))
