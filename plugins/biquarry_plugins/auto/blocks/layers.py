"""Blocks that add up where they overlap, as the layers of the plaid model do.

A gene in two layers fits neither in their shared conditions, so such genes first come out as a
block of their own, over the conditions of both. Taking one layer from that block leaves the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from biquarry.kit import LOG_ROOT_TAU, Floats, Ints, Mask
from biquarry_plugins.auto.blocks.background import Entries
from biquarry_plugins.auto.blocks.block import MIN_CONDITIONS, Block
from biquarry_plugins.auto.blocks.fit import Fit

_CONTAINED = 0.75  # of a layer's conditions are those of a block that holds it
_FEWEST_ALONE = 3  # conditions in which a block must show a layer with nothing added


@dataclass(eq=False)
class _Layer:
    """`levels` has the mean of the genes in each condition, and NaN outside the layer."""

    fit: Fit
    levels: Floats
    noise: float
    is_derived: bool = False

    @classmethod
    def of(cls, fit: Fit, entries: Entries) -> _Layer:
        block = Block.start(entries, fit.rows, fit.columns)
        levels = np.full(len(entries.values), np.nan)
        fitted = block.offsets + np.outer(block.profile, block.slopes)
        values = entries.values[np.ix_(fit.columns, fit.rows)]
        reach = 3 * block.noise  # so that entries in error count for little
        levels[fit.columns] = values.clip(fitted - reach, fitted + reach).mean(axis=1)
        return cls(fit, levels, block.noise)

    @property
    def height(self) -> float:
        return float(np.nanmean(np.abs(self.levels)))

    def take(self, rows: Ints, gains: Floats) -> None:
        """Add those of the genes that it lacks."""
        fit, is_new = self.fit, ~np.isin(rows, self.fit.rows)
        evidence = np.outer(gains[is_new], np.full(len(fit.columns), 1 / len(fit.columns)))
        self.fit = replace(
            fit,
            rows=np.append(fit.rows, rows[is_new]),
            signs=np.append(fit.signs, np.full(len(evidence), 1 if fit.signs.sum() >= 0 else -1)),
            evidence=np.vstack([fit.evidence, evidence]),
        )


def as_layers(fits: Sequence[Fit], entries: Entries) -> list[Fit]:
    """The blocks, with each one that is a sum of layers taken apart."""
    given = [_Layer.of(fit, entries) for fit in sorted(fits, key=lambda fit: -len(fit.rows))]
    layers = [replace(layer, levels=layer.levels.copy()) for layer in given]
    while any(_peel(whole, part) for part, whole in permutations(layers, 2)):
        layers = [layer for layer in layers if len(layer.fit.columns) >= MIN_CONDITIONS]
    if len(layers) == len(given):  # it explained nothing, so the levels agreed by chance
        layers = given
    is_covered = np.zeros(entries.values.shape, bool)
    for layer in layers:
        is_covered[np.ix_(layer.fit.columns, layer.fit.rows)] = True
    for layer in layers:
        # Genes that were too few for a block: those shared with a layer, or a derived one's own.
        gains = _gains_alone(layer, entries, is_covered)
        is_open = layer.is_derived | is_covered[layer.fit.columns].any(axis=0)
        rows = np.flatnonzero(is_open & (gains > np.log(len(gains))))
        layer.take(rows, gains[rows])
    return [layer.fit for layer in layers]


def _peel(whole: _Layer, part: _Layer) -> bool:
    """If `whole` is `part` plus something, give its genes to `part` and leave it the rest."""
    fit, differences = whole.fit, whole.levels - part.levels
    common = np.flatnonzero(~np.isnan(differences))
    if len(common) < _CONTAINED * len(part.fit.columns):
        return False
    # Where the part is alone, the two differ only by the mean of their genes' own effects.
    error = np.hypot(*(each.noise / len(each.fit.rows) ** 0.5 for each in (whole, part)))
    agree = np.abs(np.subtract.outer(differences[common], differences[common])) < 6 * error
    agree[np.abs(differences[common]) > part.height / 2] = False
    alone = common[agree[agree.sum(axis=1).argmax()]]
    is_left = ~np.isin(fit.columns, alone)
    is_sum, is_same = len(alone) < len(common), is_left.sum() < MIN_CONDITIONS
    if len(alone) < _FEWEST_ALONE or not (is_sum or is_same):
        return False
    part.take(fit.rows, fit.evidence[:, np.isin(fit.columns, common)].sum(axis=1))
    whole.levels[common] = differences[common] - differences[alone].mean()
    whole.levels[alone] = np.nan
    whole.noise = 2**0.5 * part.noise
    whole.fit = replace(
        fit, model=part.fit.model, columns=fit.columns[is_left], evidence=fit.evidence[:, is_left]
    )
    whole.is_derived = True
    return True


def _gains_alone(layer: _Layer, entries: Entries, is_covered: Mask) -> Floats:
    """Each gene's log likelihood ratio for the layer, in the conditions where it is in no other."""
    columns = layer.fit.columns
    is_alone = ~is_covered[columns] & (entries.seen[columns] > 0)
    counts = is_alone.sum(axis=0)
    residuals = entries.values[columns] - layer.levels[columns, None]
    effects = (is_alone * residuals).sum(axis=0) / counts.clip(1)
    fits = entries.rarity[columns] - LOG_ROOT_TAU - np.log(layer.noise)
    fits -= ((residuals - effects) / layer.noise) ** 2 / 2
    gains = (is_alone * fits).sum(axis=0) - np.log1p(counts / layer.noise**2) / 2
    return np.where((counts >= MIN_CONDITIONS) & (np.abs(effects) < layer.height), gains, 0)
