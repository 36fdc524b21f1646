"""How likely each entry is if it belongs to no pattern."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from biquarry.kit import MANY_GENES, Floats, row_quantiles, typical_spread

LEAST_NOISE = 0.02  # in units of a typical gene's standard deviation
_FREEDOM = 5
_AT_ONCE = 2**19  # entries


class Entries(NamedTuple):
    """Conditions x genes, in units of a typical gene's standard deviation. A missing entry is 0."""

    values: Floats
    seen: Floats
    rarity: Floats
    """-log of a value's density in the background."""
    spreads: Floats
    """Each gene's robust standard deviation."""


def entries_of(values: Floats) -> Entries:
    """The background is Student's t, with each gene's robust centre and scale."""
    scaled = (values / typical_spread(values)[1]).astype(np.float32)
    z, spreads = _robust_z(scaled)
    rarity = np.log(spreads) + np.zeros_like(z)
    if len(z) >= MANY_GENES:  # some arrays are quiet for all genes, which makes no pattern
        quiet = (1.4826 * _medians(np.abs(z.T)).T).clip(0.2, 1)
        z, rarity = z / quiet, rarity + np.log(quiet)
    rarity += (_FREEDOM + 1) / 2 * np.log1p(z**2 / _FREEDOM) + 0.9686
    # A value that its gene repeats is as likely as its share says, at any precision.
    repeats = np.vstack([*map(_repeats, np.array_split(scaled, scaled.size // _AT_ONCE + 1))])
    spikes = np.log(LEAST_NOISE * math.sqrt(math.tau) * z.shape[1] / repeats, dtype=np.float32)
    rarity = np.where(repeats > 2, np.minimum(rarity, spikes), rarity)
    seen = ~np.isnan(scaled)
    transposed = (np.where(seen, a, 0).T.astype(np.float32, "C") for a in (scaled, 1, rarity))
    return Entries(*transposed, spreads[:, 0])  # type: ignore[call-arg]


def _robust_z(values: Floats) -> tuple[Floats, Floats]:
    """Each row less its median, over its scale; and that scale."""
    centred = values - _medians(values)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty rows
        floor = np.fmax(0.2 * np.nanmean(np.abs(centred), axis=1, keepdims=True), LEAST_NOISE)
    scales = np.fmax(1.4826 * _medians(np.abs(centred)), floor)
    return centred / scales, scales


def _medians(values: Floats) -> Floats:
    return row_quantiles(values, np.array([0.5]))


def _repeats(values: Floats) -> Floats:
    """For each entry, how often its row has that value."""
    order = np.argsort(values)
    ranked = np.take_along_axis(values, order, 1)
    starts = np.flatnonzero(np.diff(ranked, prepend=np.float32(np.nan)) != 0)
    lengths = np.diff(starts, append=values.size)
    repeats = np.empty(values.shape, np.float32)
    np.put_along_axis(repeats, order, np.repeat(lengths, lengths).reshape(values.shape), 1)
    return repeats
