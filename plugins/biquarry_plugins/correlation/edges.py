"""The strongest pairs. Each tile is reduced at once, so the whole matrix is never held."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry import InputError, Run
from biquarry.kit import Correlator, Floats, Ints, count_bits, pack
from biquarry_plugins.correlation.tiles import Tile, each_tile

_MOST_EDGES = 20_000_000
_WORDS_AT_ONCE = 2**22


class Links(NamedTuple):
    """A link from a source to a target. Its strength is |r|, or minus the distance."""

    sources: Ints
    targets: Ints
    values: Floats
    strengths: Floats

    def subset(self, kept: Ints) -> Links:
        return Links._make(column[kept] for column in self)


def edge_table(
    correlator: Correlator,
    vectors: Floats,
    ids: pd.Index,
    threshold: float | None,
    top: int | None,
    run: Run,
) -> pd.DataFrame:
    """The pairs that reach `threshold` and are among the `top` of either, the strongest first."""
    is_distance = correlator.method == "euclidean"
    least = -np.inf if threshold is None else -threshold if is_distance else threshold
    parts, n_held, room = list[Links](), 0, 4 * len(ids) * top if top else _MOST_EDGES
    for part in each_tile(correlator, vectors, partial(_reduced, is_distance, least, top), run):
        parts.append(part)
        if (n_held := n_held + len(part.values)) > room:
            parts = [_merged(parts, top)]
            if (n_held := len(parts[0].values)) > _MOST_EDGES:
                raise InputError(
                    f"There are over {_MOST_EDGES:,} such pairs. Give a stricter threshold or top."
                )
    links = _merged(parts, top)
    first, second = np.sort([links.sources, links.targets], axis=0)
    distinct = np.unique(first * len(ids) + second, return_index=True)[1]
    order = distinct[np.argsort(-links.strengths[distinct], kind="stable")]
    first, second = first[order], second[order]
    return pd.DataFrame(
        {
            f"{ids.name}_1": ids[first],
            f"{ids.name}_2": ids[second],
            "value": links.values[order],
            "k": _overlaps(vectors, first, second),
        }
    )


def _reduced(is_distance: bool, least: float, top: int | None, tile: Tile) -> Links:
    """A tile's links. With `top`, they run both ways, and each source has only its best."""
    strengths = -tile.values if is_distance else np.abs(tile.values)
    is_diagonal = tile.rows == tile.columns
    if is_diagonal:
        np.fill_diagonal(strengths, np.nan)
    is_strong = strengths >= least
    if top is None:
        return _links(tile, strengths, np.triu(is_strong) if is_diagonal else is_strong)
    mirror = Tile(tile.columns, tile.rows, tile.values.T)
    sides = [(tile, strengths, is_strong), (mirror, strengths.T, is_strong.T)][: 2 - is_diagonal]
    found = []
    for side, own, is_kept in sides:
        if top < own.shape[1]:  # NaN is sorted last
            bounds = -np.partition(np.negative(own, order="C"), top - 1)[:, top - 1 : top]
            is_kept = is_kept & ~(own < bounds)
        found.append(_links(side, own, is_kept))
    return _merged(found, None)


def _links(tile: Tile, strengths: Floats, is_kept: np.ndarray) -> Links:
    at = np.nonzero(is_kept)
    return Links(
        at[0] + tile.rows.start, at[1] + tile.columns.start, tile.values[at], strengths[at]
    )


def _merged(parts: list[Links], top: int | None) -> Links:
    """All the links, or each source's `top`. Of equal ones, the earlier target stays."""
    links = Links._make(map(np.concatenate, zip(*parts, strict=True)))
    if top is None:
        return links
    links = links.subset(np.lexsort((links.targets, -links.strengths, links.sources)))
    places = np.arange(len(links.sources)) - links.sources.searchsorted(links.sources)
    return links.subset(np.flatnonzero(places < top))


def _overlaps(vectors: Floats, first: Ints, second: Ints) -> Ints:
    seen, overlaps = pack(~np.isnan(vectors)), np.empty(len(first), np.int64)
    step = _WORDS_AT_ONCE // seen.shape[1] + 1
    for part in (slice(at, at + step) for at in range(0, len(first), step)):
        overlaps[part] = count_bits(seen[first[part]] & seen[second[part]])
    return overlaps
