"""Blocks that add up where they overlap, as the layers of the plaid model do.

A gene in two layers fits neither in their shared conditions, so such genes first come out as a
block of their own. They are recognised by fitting each layer in the conditions that it has alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from biquarry.kit import Floats, Ints
from biquarry_plugins.auto.blocks.background import Entries
from biquarry_plugins.auto.blocks.block import MIN_CONDITIONS, Block
from biquarry_plugins.auto.blocks.fit import Fit

_EXPLAINED = 0.8  # of a block's entries lie in the layers, if it is only their sum


def as_layers(fits: Sequence[Fit], entries: Entries) -> list[Fit]:
    """The blocks with the genes that they share, and without those that were only sums."""
    layers = list(fits)
    for pair in combinations(range(len(fits)), 2):
        first, second = (fits[number] for number in pair)
        alone = [np.setdiff1d(a.columns, b.columns) for a, b in ((first, second), (second, first))]
        if len(alone[0]) < len(first.columns) and min(map(len, alone)) >= MIN_CONDITIONS:
            own = [_genes(entries, f.rows, c) for f, c in zip((first, second), alone, strict=True)]
            shared = np.intersect1d(own[0][0], own[1][0])
            for number, (_, gains) in zip(pair, own, strict=True):
                layers[number] = _with_genes(layers[number], shared, gains)
    is_joined = np.zeros(entries.values.shape[::-1], bool)
    for fit, layer in zip(fits, layers, strict=True):
        is_joined[np.ix_(layer.rows[len(fit.rows) :], layer.columns)] = True
    return [
        layer
        for fit, layer in zip(fits, layers, strict=True)
        if is_joined[np.ix_(fit.rows, fit.columns)].mean() < _EXPLAINED
    ]


def _genes(entries: Entries, rows: Ints, columns: Ints) -> tuple[Ints, Floats]:
    """The genes that fit a block in some of its conditions, and every gene's gain."""
    block = Block.start(entries, rows, columns)
    gains = block.choose_genes()
    return block.rows, gains


def _with_genes(fit: Fit, rows: Ints, gains: Floats) -> Fit:
    new = np.setdiff1d(rows, fit.rows)
    evidence = np.outer(gains[new], np.full(len(fit.columns), 1 / len(fit.columns)))
    return replace(
        fit,
        rows=np.append(fit.rows, new),
        signs=np.append(fit.signs, np.full(len(new), 1 if fit.signs.sum() >= 0 else -1)),
        evidence=np.vstack([fit.evidence, evidence]),
    )
