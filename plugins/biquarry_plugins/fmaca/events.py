"""Intervals of genes, and the combinations of them that occur more or less often than by chance.

An item is one gene in one interval, and an event is a combination of items. Among n samples, let
the items have the frequencies p, with the product q. An event that occurs o times has the

    adjusted residual = (o - n q) / sqrt(n q (1 - q (1 + sum of (1 / p - 1)))).
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry import Dataset, Run
from biquarry.kit import Floats, Ints, Mask, pack
from biquarry_plugins.fmaca.ocdd import interval_codes


class Item(NamedTuple):
    """One gene in one interval, `above` < value <= `up_to`, or in one category."""

    gene: str
    against: str
    above: float
    up_to: float
    category: str | None
    holds: Mask
    seen: Mask


class Events(NamedTuple):
    """Rows of item numbers, padded with -1, and their adjusted residuals."""

    items: Ints
    residuals: Floats

    def listed(self) -> list[tuple[list[int], float]]:
        rows = zip(self.items.tolist(), self.residuals.tolist(), strict=True)
        return [([item for item in row if item >= 0], residual) for row, residual in rows]


def items_of(data: Dataset, row: int, versions: Iterable[tuple[str, Floats]]) -> list[Item]:
    """A gene's categories, or its distinct intervals under each named set of cuts."""
    gene, values = data.genes[row], data.values[row]
    seen, found = ~np.isnan(values), dict[bytes, Item]()
    if gene in data.categories:
        names = enumerate(data.categories[gene])
        return [Item(gene, "", np.nan, np.nan, name, values == code, seen) for code, name in names]
    for against, cuts in versions:
        codes = interval_codes(values, cuts)
        bounds = [-np.inf, *cuts, np.inf]
        for code in range(len(cuts) + 1):
            item = Item(gene, against, bounds[code], bounds[code + 1], None, codes == code, seen)
            if 0 < item.holds.sum() < seen.sum():
                found.setdefault(item.holds.tobytes(), item)
    return list(found.values())


def significant_events(
    items: Sequence[Item],
    firsts: Sequence[int],
    max_order: int,
    min_expected: float,
    threshold: float,
    run: Run,
    most_positive: int | None = None,
) -> Events:
    """The events that start with one of `firsts`, strongest first. No event has a gene twice.

    With `most_positive`, only so many of those that occur more often than expected.
    """
    from biquarry_plugins.fmaca.kernels import find_events

    holds, seen = (
        pack(np.array([getattr(item, part) for item in items], ndmin=2))
        for part in ("holds", "seen")
    )
    genes = pd.factorize(pd.Index([item.gene for item in items]))[0]
    next_gene = np.searchsorted(genes, genes, side="right")

    def strongest(events: Ints, residuals: Floats) -> Events:
        order = np.argsort(-np.abs(residuals), kind="stable")
        order = order if most_positive is None else order[residuals[order] > 0][:most_positive]
        return Events(events[order], residuals[order])

    def find(first: int, room: int = 2**14) -> Events:
        events, residuals = np.empty((room, max_order), np.int32), np.empty(room)
        count = find_events(
            holds, seen, next_gene, first, min_expected, threshold, events, residuals
        )
        return strongest(events[:count], residuals[:count]) if count <= room else find(first, count)

    parts = [
        Events(np.zeros((0, max_order), np.int32), np.zeros(0)),
        *run.map(find, firsts, "Events"),
    ]
    return strongest(*map(np.concatenate, zip(*parts, strict=True)))


def interval_table(items: Sequence[Item], raw: Dataset) -> pd.DataFrame:
    """`low` and `high` are the extremes of an interval's samples in the file's own units."""
    table = pd.DataFrame([item[:5] for item in items], columns=list(Item._fields[:5]))
    rows = raw.genes.get_indexer(pd.Index(table["gene"]))
    own = [raw.values[row, item.holds] for row, item in zip(rows, items, strict=True)]
    table["low"], table["high"] = (
        [f(v) if len(v) else np.nan for v in own] for f in (np.min, np.max)
    )
    table.loc[table["category"].notna(), ["low", "high"]] = np.nan
    table["samples"] = [len(values) for values in own]
    table["text"] = [
        f"{gene} in [{low:.6g}, {high:.6g}]" if pd.isna(category) else f"{gene} = {category}"
        for gene, category, low, high in table[["gene", "category", "low", "high"]].to_numpy()
    ]
    return table.rename_axis("interval")


def holds_in(intervals: pd.DataFrame, data: Dataset) -> Mask:
    """Intervals x samples of prepared data. An absent gene or a missing value is in none."""
    values = data.to_frame().reindex(intervals["gene"]).to_numpy()
    holds: Mask = (values > intervals[["above"]].to_numpy()) & (
        values <= intervals[["up_to"]].to_numpy()
    )
    for row, (gene, category) in enumerate(intervals[["gene", "category"]].to_numpy()):
        if category in (names := list(data.categories.get(gene, ()))):
            holds[row] = values[row] == names.index(category)
    return holds


def items_in(intervals: pd.DataFrame, data: Dataset) -> list[Item]:
    """The rows of a table of intervals, as items over the samples of prepared data."""
    seen = data.to_frame().reindex(intervals["gene"]).notna().to_numpy()
    parts = zip(
        intervals[list(Item._fields[:5])].to_numpy(), holds_in(intervals, data), seen, strict=True
    )
    return [Item._make([*described, holds, known]) for described, holds, known in parts]
