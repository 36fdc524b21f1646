"""The search for programs. It fits a sample of the cells, and then scores all cells and genes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from biquarry import Dataset, Run
from biquarry.kit import (
    LARGEST_LOG,
    MANY_GENES,
    Floats,
    Ints,
    highest,
    log_choices,
    may_be_cells,
    otsu_split,
)
from biquarry_plugins.auto.cells.factorisation import factorise, non_negative_fit
from biquarry_plugins.auto.factor import Factor
from biquarry_plugins.auto.modules.members import MIN_GENES, log_gains

_MOST_CELLS, _MOST_GENES = 10_000, 2000
_FEWEST_DETECTED = 10  # cells, for a gene to take part
_LEAST_Z, _SHARE = 5, 0.35  # a member's z-score, and its share of the best genes' effect
_LARGEST_Z, _ODD_CELLS = 6, 2  # in the test, so that one or two odd cells make no program
_DEPTH_DEGREE = 3  # of the polynomial in the log of a cell's detected genes
# Genes chosen from noise reach a variance of about (1 + sqrt(c log(choices) / cells))^2. This c
# keeps generated cells without programs empty.
_CHOICE = 4


def holds_cells(data: Dataset) -> bool:
    """Whether the values are those of single cells, which the preparation leaves mostly zero."""
    if len(data.genes) < MANY_GENES or not may_be_cells(data):
        return False
    return bool(data.matrix.extent[1] > 2 or (data.matrix.sums("sample") % 1).any())  # not discrete


class Programs(NamedTuple):
    """The programs by their factors' numbers, best first, and all factors."""

    found: dict[int, Factor]
    loadings: pd.DataFrame
    activities: Floats


def programs(data: Dataset, run: Run) -> Programs:
    """Fit the factors, and keep those whose genes move together."""
    cells = np.sort(run.rng.permutation(len(data.conditions))[:_MOST_CELLS])
    sample = data.matrix.take(slice(None), cells).sparse.astype(float)
    rows = _informative(_linear(data, cells, sample), data.genes)
    if len(rows) < MIN_GENES:
        return Programs({}, pd.DataFrame(), np.zeros(0))
    values = sample[rows].T.astype(np.float32).toarray()
    values /= (spreads := values.std(axis=0))
    loadings = pd.DataFrame(factorise(values), data.genes[rows], dtype=float).rename(columns=str)
    loadings["spread"] = spreads.astype(float)
    activities = activities_of(loadings, data)
    weights = non_negative_fit(activities.T @ activities, data.matrix.product(activities))
    depths = np.log1p(data.matrix.n_positive("sample"))
    covariates, found = np.vander(depths - depths.mean(), _DEPTH_DEGREE + 1), {}
    effects = _effects(data, weights, activities, covariates)
    for number, own in enumerate(effects.T[:-1]):
        # The few best genes may be fitted by a factor of their own, so the next ones set the bar.
        least = max(
            _SHARE * np.median(own[highest(own, 2 * MIN_GENES)]), _LEAST_Z / len(cells) ** 0.5
        )
        if len(members := np.flatnonzero(own > least)) < MIN_GENES:
            continue
        others = np.delete(activities[cells], number, 1) @ np.delete(weights[members], number, 1).T
        values = sample[members].T.toarray()
        # The genes must move together both as they are, and without the other factors' parts.
        (ratio, stability), (left, _) = (
            _coherence(part, own[members], covariates[cells]) for part in (values, values - others)
        )
        chance = (
            1 + np.sqrt(_CHOICE * log_choices(len(data.genes), len(members)) / len(cells))
        ) ** 2
        if (excess := min(ratio, left) / chance) > 1:
            surprise = len(activities) / 2 * (excess - 1 - np.log(excess))
            found[number] = Factor(
                members,
                own[members],
                len(activities) * log_gains(own[members] ** 2) / 2,
                _cells_on(activities[:, number]),
                "program",
                surprise,
                stability,
                surprise,
                "rotation",
            )
    found = dict(sorted(found.items(), key=lambda item: -item[1].merit))
    return Programs(found, loadings, activities)


def activities_of(loadings: pd.DataFrame, data: Dataset) -> Floats:
    """Cells x factors: each cell's non-negative fit, over the genes that `data` have."""
    known = loadings.reindex(data.genes)
    spreads = known.pop("spread").fillna(1).to_numpy()
    weights = known.fillna(0).to_numpy()
    return non_negative_fit(weights.T @ weights, data.matrix.left_product(weights.T / spreads).T)


def _cells_on(activity: Floats) -> Ints:
    ceiling = activity[highest(activity, _ODD_CELLS + 1)].min()
    return np.flatnonzero(otsu_split(activity.clip(max=ceiling))[0])


def _linear(data: Dataset, cells: Ints, sample: Any) -> Any:
    """The sampled cells on the linear scale, at equal depths and before any adjustment.

    Adjusting rescales the logs, which would pass for a variance beyond counting noise.
    """
    raw = data.raw if len(data.design.columns) else None
    if raw:
        sample = raw.matrix.take(raw.genes.get_indexer(data.genes), cells).sparse.astype(float)
    linear = sample.copy()
    if sample.max() < LARGEST_LOG and (sample.data % 1).any():
        linear.data = np.expm1(sample.data)
    elif raw:
        totals = linear.sum(axis=0)
        linear.data *= np.median(totals) / totals[linear.indices]
    return linear


def _informative(linear: Any, genes: pd.Index) -> Ints:
    """The genes that vary most beyond counting noise, in order of id."""
    means = linear.mean(axis=1)
    excess = (linear.power(2).mean(axis=1) - means**2) / (means + 0.01 * means**2).clip(1e-12)
    rows = np.flatnonzero((np.diff(linear.indptr) >= _FEWEST_DETECTED) & (excess > 1e-6))
    rows = rows[genes[rows].argsort()]
    return rows[np.sort(highest(excess[rows], _MOST_GENES))] if len(rows) else rows


def _effects(data: Dataset, weights: Floats, activities: Floats, covariates: Floats) -> Floats:
    """Genes x factors: the share of a gene's standard deviation that a factor gives it.

    It is at most their correlation beyond depth, since a housekeeping gene has weight in all.
    """
    spreads = np.sqrt(data.matrix.variances("gene")).clip(1e-12)[:, None]
    left = activities - covariates @ (np.linalg.pinv(covariates) @ activities)
    along = data.matrix.product(left) / left.std(axis=0).clip(1e-12) / len(left)
    along[data.matrix.n_positive("gene") < _FEWEST_DETECTED] = 0
    return np.asarray(np.minimum(weights * activities.std(axis=0), along) / spreads)


def _coherence(values: Floats, weights: Floats, covariates: Floats) -> tuple[float, float]:
    """How much cells x genes move together beyond the covariates, and how well two halves agree.

    The first is the variance of their weighted sum, over what it would be for unrelated genes.
    """
    left = values - covariates @ np.linalg.lstsq(covariates, values)[0]
    left = (left / left.std(axis=0).clip(1e-12)).clip(max=_LARGEST_Z) * weights
    left = np.delete(left, highest(np.abs(left.sum(axis=1)), _ODD_CELLS), axis=0)
    left -= left.mean(axis=0)
    ratio = max(left.sum(axis=1).var() / left.var(axis=0).sum().clip(1e-30), 1)
    first, second = (left[:, np.argsort(weights)[half::2]].sum(axis=1) for half in (0, 1))
    agreement = first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-30)
    return float(ratio), float(max(agreement, 0))
