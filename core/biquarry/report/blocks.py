"""A pattern as it is drawn: its genes, in its own conditions and beside the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.api.load import with_its_data
from biquarry.api.preparation.scale import sampled
from biquarry.model.arrays import Floats, Ints, Mask, unpack
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result

# The limit on conditions applies separately to those inside and outside the pattern.
MOST_GENES, MOST_CONDITIONS = 40, 200
_UNITS = {
    defaults.SCALE: "z-score",
    defaults.LOG_COUNTS: "log2 expression",
    defaults.LOG_UMI: "log expression",
    defaults.LOG: "log2 expression",
    defaults.SMOOTH_LOG: "log expression",
    "log ratios": "log ratio",
    "log values": "log expression",
}


@dataclass(frozen=True)
class Block:
    """The submatrix that is drawn for one pattern.

    `rows` and `columns` are positions in the data. The first `n_inside` columns are conditions of
    the pattern, and the rest are shown for comparison.
    """

    rows: Ints
    columns: Ints
    n_inside: int
    values: Floats
    errors: Mask
    signs: Floats
    limit: float
    """The colour scale runs from `-limit` to `limit`."""


class Blocks:
    """A result's patterns on its prepared data."""

    def __init__(self, result: Result, data: Dataset) -> None:
        self.result, self.data = with_its_data(result, data)
        self.patterns = result.patterns.over(self.data.genes, self.data.conditions)
        self.labels = self.data.labels if self.data.label else None

    @classmethod
    def up_to(cls, result: Result, data: Dataset, pattern: int | Pattern) -> tuple[Blocks, int]:
        """Those up to one pattern, which is given as itself or by number; and its number."""
        number = _number(result, pattern)
        return cls(result.first(number + 1), data), number

    @cached_property
    def is_centred(self) -> bool:
        """Whether the values lie around zero.

        If they do not, each gene's mean is subtracted for drawing, so that the middle of the colour
        scale stands for a typical value.
        """
        sample = sampled(self.data)
        return bool(np.sum(sample < 0) >= 0.2 * np.sum(sample > 0))

    @property
    def unit(self) -> str:
        """What the drawn values are, as the label of an axis."""
        record = self.result.provenance["preparation"]
        steps = record["steps"]
        known = steps if steps and record["transform"] != "auto" else [*steps, record.get("scale")]
        unit = next((unit for name, unit in _UNITS.items() if name in known), "value")
        is_relative = defaults.CENTER in steps or not self.is_centred
        return f"{unit} minus the gene's mean" if is_relative and unit != "z-score" else unit

    @cached_property
    def gene_names(self) -> pd.Index:
        """Each gene's symbol, or else its id."""
        ids, symbols = self.data.genes.to_series(), self.data.symbols
        names: pd.Index = pd.Index(ids if symbols is None else symbols.fillna(ids))
        return names

    @cached_property
    def activity(self) -> Floats:
        """Patterns x conditions."""
        return self.result.activity.reindex(self.data.conditions).to_numpy(float).T

    def inside(self, number: int) -> Mask:
        return unpack(self.patterns.condition_bits[number], len(self.data.conditions))

    def members(self, number: int) -> pd.DataFrame:
        """A pattern's rows of the gene table, the strongest first, with their `row` in the data."""
        return self._gene_table.iloc[slice(*self.patterns.offsets[number : number + 2])]

    def hubs(self, number: int, count: int) -> str:
        """The first genes' names, with an arrow after each down gene."""
        first = self.members(number)[:count]
        names = zip(self.gene_names[first["row"].to_numpy()], first["sign"] < 0, strict=True)
        return ", ".join(name + "↓" * is_down for name, is_down in names)

    def values(self, rows: Ints, columns: Ints) -> Floats:
        return np.asarray(self.data.matrix.take(rows, columns).dense - self._means[rows, None])

    def errors(self, number: int, rows: Ints) -> Mask:
        """Rows x all conditions: where the pattern tolerates an error of these of its genes."""
        one, width = self.patterns[number : number + 1], len(self.data.conditions)
        if one.error_bits is None:
            return np.broadcast_to(False, (len(rows), width))
        return unpack(one.error_bits[pd.Index(one.gene_rows).get_indexer(pd.Index(rows))], width)

    def across(self, number: int, among: Ints) -> tuple[Ints, Ints]:
        """The places in `among` of the conditions to draw: the pattern's own, and the others."""
        keys = among if self.data.ordered else -self.activity[number, among]
        order, inside = np.lexsort((keys, self.classes[among])), self.inside(number)[among]
        own, others = (thinned(order[side[order]], MOST_CONDITIONS) for side in (inside, ~inside))
        return own, others

    def block(self, number: int, most_genes: int = MOST_GENES) -> Block:
        """A pattern's strongest genes, the down genes last, in an even sample of conditions."""
        genes = self.members(number)[:most_genes].sort_values(
            "sign", ascending=False, kind="stable"
        )
        own, others = self.across(number, np.arange(len(self.data.conditions)))
        rows, columns = genes["row"].to_numpy(), np.append(own, others)
        values, errors = self.values(rows, columns), self.errors(number, rows)[:, columns]
        sizes = np.abs(values[~np.isnan(values)])
        limit = float(np.quantile(sizes, 0.98) or sizes.max()) if sizes.any() else 1.0
        return Block(rows, columns, len(own), values, errors, genes["sign"].to_numpy(), limit)

    @cached_property
    def classes(self) -> Ints:
        """Each condition's class as a number: sorted, or in a time series as they come."""
        if self.labels is None:
            return np.zeros(len(self.data.conditions), np.int64)
        return pd.factorize(self.labels, sort=not self.data.ordered)[0]

    @cached_property
    def _gene_table(self) -> pd.DataFrame:
        table = self.result.gene_table()
        return table.assign(row=self.data.genes.get_indexer(pd.Index(table["gene"])))

    @cached_property
    def _means(self) -> Floats:
        return np.zeros(len(self.data.genes)) if self.is_centred else self.data.matrix.means("gene")


def thinned(items: Ints, most: int) -> Ints:
    return items.take(np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int))


def _number(result: Result, pattern: int | Pattern) -> int:
    patterns = result.patterns
    if not isinstance(pattern, Pattern):
        if not 0 <= pattern < len(patterns):
            raise InputError(f"There is no pattern {pattern}: there are {len(patterns):,}.")
        return pattern
    wanted = {*pattern.genes}, {*pattern.conditions}
    for number in np.flatnonzero(patterns.n_genes == len(pattern.genes)).tolist():
        if ({*patterns[number].genes}, {*patterns[number].conditions}) == wanted:
            return int(number)
    raise InputError("The pattern is not one of this result's.")
