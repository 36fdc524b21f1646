"""The search for programs. It fits a sample of the cells, and then scores all cells and genes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Dataset, Run
from biquarry.kit import MANY_CELLS, MANY_GENES, Floats, Ints, highest, log_choices, otsu_split
from biquarry_plugins.auto.cells.factorisation import factorise, non_negative_fit
from biquarry_plugins.auto.factor import Factor
from biquarry_plugins.auto.modules.members import MIN_GENES

_MOST_CELLS, _MOST_GENES = 10_000, 2000
_FEWEST_DETECTED = 10  # cells, for a gene to take part in the fit
_LEAST_Z, _SHARE = 5, 0.35  # a member's z-score, and its share of the best genes' effect
_LARGEST_Z = 6  # in the test, so that one odd cell makes no program
_LARGEST_LOG = 30


def holds_cells(data: Dataset) -> bool:
    """Whether the values are those of single cells, which the preparation keeps sparse."""
    is_large = len(data.conditions) >= MANY_CELLS and len(data.genes) >= MANY_GENES
    return data.is_sparse and is_large and data.matrix.stored.min(initial=0) >= 0


def programs(data: Dataset, run: Run) -> tuple[dict[int, Factor], pd.DataFrame]:
    """The programs by their factors' numbers, best first, and the loadings of all factors."""
    cells = np.sort(run.rng.permutation(len(data.conditions))[:_MOST_CELLS])
    sample = data.matrix.sparse[:, cells]
    rows = _informative(sample, data.genes)
    if len(rows) < MIN_GENES:
        return {}, pd.DataFrame()
    values = sample[rows].T.astype(np.float32).toarray()
    values /= (spreads := values.std(axis=0))
    loadings = pd.DataFrame(factorise(values), data.genes[rows], dtype=float).rename(columns=str)
    loadings["spread"] = spreads.astype(float)
    activities = activities_of(loadings, data)
    depths = np.log1p(np.bincount(data.matrix.sparse.indices, minlength=len(activities)))
    terms = np.column_stack([activities, *((depths - depths.mean()) ** n for n in (1, 2, 3))])
    terms -= terms.mean(axis=0)
    terms /= np.linalg.norm(terms, axis=0).clip(1e-12)
    found = {}
    for number, members, effects, z in _members(data, terms, activities.shape[1] - 1):
        others = np.delete(terms[cells], number, axis=1)
        surprise, stability = _evidence(sample[members].T.toarray(), effects, others)
        surprise -= log_choices(len(data.genes), len(members))
        if surprise > 0:
            columns = np.flatnonzero(otsu_split(activities[:, number])[0])
            found[number] = Factor(
                members,
                effects,
                z**2 / 2,
                columns,
                "program",
                surprise,
                stability,
                surprise,
                "rotation",
            )
    return dict(sorted(found.items(), key=lambda item: -item[1].merit)), loadings


def activities_of(loadings: pd.DataFrame, data: Dataset) -> Floats:
    """Cells x factors: each cell's non-negative fit, over the genes that `data` have."""
    known = loadings.reindex(data.genes)
    spreads = known.pop("spread").fillna(1).to_numpy()
    weights = known.fillna(0).to_numpy()
    return non_negative_fit(weights.T @ weights, data.matrix.left_product(weights.T / spreads).T)


def _informative(logs: Any, genes: pd.Index) -> Ints:
    """The genes that vary most beyond counting noise, in order of id."""
    linear = logs.copy()
    linear.data = np.expm1(logs.data) if logs.max() < _LARGEST_LOG else logs.data
    means = linear.mean(axis=1)
    excess = (linear.power(2).mean(axis=1) - means**2) / (means + 0.01 * means**2).clip(1e-12)
    rows = np.flatnonzero((np.diff(logs.indptr) >= _FEWEST_DETECTED) & (excess > 1e-6))
    rows = rows[genes[rows].argsort()]
    return rows[np.sort(highest(excess[rows], _MOST_GENES))]


def _members(
    data: Dataset, terms: Floats, count: int
) -> Iterator[tuple[int, Ints, Floats, Floats]]:
    """Regress every gene on the activities and the depth. Gives each factor's genes."""
    n_cells = len(terms)
    sizes = np.sqrt(n_cells * data.matrix.variances("gene")).clip(1e-12)
    products, inverse = data.matrix.product(terms) / sizes[:, None], np.linalg.pinv(terms.T @ terms)
    effects = products @ inverse
    left = (1 - np.sum(effects * products, axis=1)).clip(1e-6) / n_cells
    z = effects / np.sqrt(np.outer(left, inverse.diagonal().clip(1e-12)))
    for number, (own, scores) in enumerate(zip(effects.T[:count], z.T, strict=False)):
        # The few best genes may be fitted by a factor of their own, so the next ones set the bar.
        best = own[highest(own, 2 * MIN_GENES)]
        rows = np.flatnonzero((scores > _LEAST_Z) & (own > _SHARE * np.median(best)))
        if len(rows) >= MIN_GENES:
            yield number, rows, own[rows], scores[rows]


def _evidence(values: Floats, weights: Floats, others: Floats) -> tuple[float, float]:
    """How much cells x genes move together beyond the other terms, and how well two halves agree.

    The first is the log likelihood ratio of the variance of their weighted sum, against that of
    unrelated genes.
    """
    values, others = values - values.mean(axis=0), others - others.mean(axis=0)
    left = values - others @ np.linalg.lstsq(others, values)[0]
    left = (left / left.std(axis=0).clip(1e-12)).clip(max=_LARGEST_Z) * weights
    ratio = max(left.sum(axis=1).var() / left.var(axis=0).sum().clip(1e-30), 1)
    first, second = (left[:, np.argsort(weights)[half::2]].sum(axis=1) for half in (0, 1))
    agreement = first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-30)
    return float(len(left) / 2 * (ratio - 1 - np.log(ratio))), float(max(agreement, 0))
