"""Blocks that share an order, under Mallows's model: each inversion makes a gene less likely."""

import math

import numpy as np

from biquarry.kit import Floats, Ints, log_choices, worth_naming
from biquarry_plugins.auto.blocks.background import Entries
from biquarry_plugins.auto.blocks.block import (
    MIN_CONDITIONS,
    MIN_GENES,
    Block,
    stands_apart,
)
from biquarry_plugins.auto.blocks.fit import Fit

_ROUNDS, _LONGEST = 8, 100
_STRICTNESS = np.geomspace(0.1, 4, 30)  # the nats that one inversion costs


def ordered(block: Block) -> Fit | None:
    """A block's genes and conditions, chosen anew by their order alone."""
    from biquarry_plugins.auto.blocks.kernels import inversions

    entries = block.entries
    rows = block.rows
    order = block.columns[np.argsort(block.profile)]
    for _ in range(_ROUNDS):
        if not MIN_CONDITIONS <= len(order) <= _LONGEST:
            return None
        falls, rises = inversions(entries.values, entries.seen, order)
        faults = np.minimum(falls, rises)
        signs = np.where(falls <= rises, 1, -1)
        totals = _log_totals(len(order))
        best = np.argmin(totals + _STRICTNESS * faults[rows].mean())
        gains = (
            math.lgamma(len(order) + 1) - math.log(2) - totals[best] - _STRICTNESS[best] * faults
        )
        before = (rows, order)
        rows = worth_naming(gains, len(rows), MIN_GENES)
        order = _reordered(entries, rows, signs[rows], order, _STRICTNESS[best])
        if all(map(np.array_equal, before, (rows, order), strict=True)):
            break
    columns = np.sort(before[1])
    n_conditions, n_genes = entries.values.shape
    cost = log_choices(n_genes, len(rows)) + log_choices(n_conditions, len(columns))
    signs = signs[rows] * (1 if signs[rows].sum() >= 0 else -1)
    evidence = np.outer(gains[rows], np.full(len(columns), 1 / len(columns)))
    fit = Fit("order", rows, columns, signs, evidence, cost + math.lgamma(len(columns) + 1))
    return fit if stands_apart(gains, rows) else None


def _log_totals(length: int) -> Floats:
    """For each strictness, the log of the model's sum over all orders."""
    terms = -np.expm1(-np.outer(_STRICTNESS, np.arange(1, length + 1)))
    return np.asarray(np.log(terms / terms[:, :1]).sum(axis=1))


def _reordered(entries: Entries, rows: Ints, signs: Ints, order: Ints, strictness: float) -> Ints:
    """The conditions on whose place in the order the genes agree, by that place."""
    values = entries.values[:, rows] * signs.astype(np.float32)
    seen = entries.seen[:, rows]
    # Conditions x the order: how many more genes are above than below.
    leads = np.array([(np.sign(values - values[c]) * seen) @ seen[c] for c in order]).T
    before = np.hstack([np.zeros((len(values), 1)), np.cumsum(leads, axis=1)])
    is_inside = np.isin(np.arange(len(values)), order)
    n_others = len(order) - is_inside
    faults = (len(rows) * n_others[:, None] + before[:, -1:] - 2 * before) / 2
    places = np.arange(len(order) + 1)
    totals = np.log(np.exp(-strictness * np.abs(np.subtract.outer(places, places))).sum(axis=1))
    gains = len(rows) * (np.log(n_others + 1)[:, None] - totals) - strictness * faults
    chosen = worth_naming(gains.max(axis=1) - math.log(len(order)), len(order), MIN_CONDITIONS)
    return np.asarray(chosen[np.argsort(before[chosen, -1], kind="stable")])
