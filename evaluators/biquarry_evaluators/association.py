"""Pearson's correlation of activities with one trait, with the design's columns held fixed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry.kit import Floats, standardised

_NOTHING_LEFT = 1e-12  # of a variance, once the design is taken out


class Association(NamedTuple):
    """For each pattern, or NaN where it cannot be tested."""

    r: Floats
    p: Floats
    robust_p: Floats
    """The larger of p, and of p without the one sample that adds most to r."""


def associate(activity: Floats, trait: Floats, design: pd.DataFrame) -> Association:
    """Test samples x patterns, over the samples that have the trait and any activity."""
    is_used = ~np.isnan(trait) & ~np.isnan(activity).all(axis=1)
    nothing = np.full(activity.shape[1], np.nan)
    if is_used.sum() < 3:
        return Association(nothing, nothing, nothing)
    basis = _basis(design[is_used])
    x, y = _unit_residuals(activity[is_used], basis), _unit_residuals(trait[is_used, None], basis)
    if (degrees := len(basis) - basis.shape[1] - 1) < 1:
        return Association(nothing, nothing, nothing)
    r = np.sum(x * y, axis=0).clip(-1, 1)
    p = _two_sided(r, degrees)
    if degrees == 1:
        return Association(r, p, p)
    # Leaving a sample out takes its product, inflated by its leverage, from each sum of products.
    inflation = 1 / (1 - np.sum(basis**2, axis=1, keepdims=True)).clip(1e-9)
    left = (1 - inflation * x**2) * (1 - inflation * y**2)
    without = np.where(left > _NOTHING_LEFT, (r - inflation * x * y) / left.clip(1e-30) ** 0.5, 0)
    weakest = np.min(without * np.sign(r), axis=0).clip(0, 1)
    return Association(r, p, np.maximum(p, _two_sided(weakest, degrees - 1)))


def associate_by_donor(activity: Floats, trait: Floats, donors: pd.Series) -> Association:
    """Test the means of each donor's cells, or of those below and above the donor's mean trait.

    So a trait that differs within donors is tested as in a paired design.
    """
    is_used = ~np.isnan(trait) & donors.notna().to_numpy()
    own, codes = pd.Series(trait[is_used]), pd.factorize(donors[is_used])[0]
    by_donor = own.groupby(codes)
    is_high = (own > by_donor.transform("mean")) & (own > by_donor.transform("min"))
    groups = 2 * codes + is_high.to_numpy()
    means = own.groupby(groups).mean()
    design = pd.DataFrame(index=means.index)
    if is_high.any():
        design["donor"] = pd.Categorical(means.index // 2)
    activities = pd.DataFrame(activity[is_used]).groupby(groups).mean()
    found = associate(activities.to_numpy(), means.to_numpy(), design)
    # A few means correlate highly by chance, so r stays that of the cells.
    r = associate(activity, trait, pd.DataFrame(index=donors.index)).r
    return found._replace(r=np.where(np.isnan(found.r), np.nan, r))


def _basis(design: pd.DataFrame) -> Floats:
    """Orthonormal columns that span the mean and the design."""
    from scipy.linalg import orth

    terms = [np.ones(len(design))]
    if len(design.columns):
        terms += [*standardised(pd.get_dummies(design, dtype=float).to_numpy().T)]
    return np.asarray(orth(np.transpose(terms), rcond=1e-10))


def _unit_residuals(columns: Floats, basis: Floats) -> Floats:
    columns = standardised(columns.T).T
    residuals = columns - basis @ (basis.T @ columns)
    squares = np.sum(residuals**2, axis=0)
    return np.asarray(
        residuals / np.sqrt(np.where(squares > _NOTHING_LEFT * len(basis), squares, np.nan))
    )


def _two_sided(r: Floats, degrees: int) -> Floats:
    from scipy.special import betainc

    return np.asarray(betainc(degrees / 2, 0.5, (1 - r) * (1 + r)))
