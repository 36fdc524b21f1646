"""A pattern as it is drawn: its genes, in its own conditions and beside the others."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from biquarry.api.load import with_its_data
from biquarry.api.preparation.scale import sampled
from biquarry.model.arrays import Floats, Ints, Mask, unpack
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.model.storage import Storage

# The limit on conditions applies separately to those inside and outside the pattern.
MOST_GENES, MOST_CONDITIONS = 200, 200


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
        return "prepared value" if self.is_centred else "value minus the gene's mean"

    @cached_property
    def gene_names(self) -> pd.Index:
        """Each gene's symbol, or else its id."""
        ids, symbols = self.data.genes.to_series(), self.data.symbols
        names: pd.Index = pd.Index(ids if symbols is None else symbols.fillna(ids))
        return names

    def number(self, pattern: int | Pattern) -> int:
        """The number of one of the result's patterns, given as itself or as its number."""
        if not isinstance(pattern, Pattern):
            if not 0 <= pattern < len(self.patterns):
                raise InputError(
                    f"There is no pattern {pattern}: there are {len(self.patterns):,}."
                )
            return pattern
        wanted = {*pattern.genes}, {*pattern.conditions}
        for number in np.flatnonzero(self.patterns.n_genes == len(pattern.genes)).tolist():
            own = self.patterns[number]
            if ({*own.genes}, {*own.conditions}) == wanted:
                return int(number)
        raise InputError("The pattern is not one of this result's.")

    def block(self, number: int, most_genes: int = MOST_GENES) -> Block:
        """One pattern's block. A large one is cut to evenly spaced genes and conditions."""
        one = self.patterns[number : number + 1]
        kept = thinned(np.arange(one.n_genes[0]), most_genes)
        pool, matrix, means = self._pool
        values = matrix.rows(one.gene_rows[kept]) - means[one.gene_rows[kept], None]
        signs = np.sign(one.signs[kept])
        inside = unpack(one.condition_bits[0], len(self.data.conditions))[pool]
        # NumPy warns about the mean of a gene or condition whose values are all missing.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            profile = np.nanmean(values * signs[:, None], axis=0)
            rows = np.lexsort((-np.nanmean(values[:, inside], axis=1), -signs))
        order = np.arange(len(inside)) if self.data.ordered else np.argsort(-profile, kind="stable")
        if self.labels is not None:
            classes = pd.factorize(self.labels.iloc[pool], sort=True)[0]
            order = order[np.argsort(classes[order], kind="stable")]
        order = order[np.isin(pool[order], self._candidates(number))]
        own, others = (thinned(order[side[order]], MOST_CONDITIONS) for side in (inside, ~inside))
        drawn = np.ix_(rows, columns := np.append(own, others))
        errors = np.zeros(values.shape, bool)
        if one.error_bits is not None:
            errors = unpack(one.error_bits[kept], len(self.data.conditions))[:, pool]
        sizes = np.abs(values[drawn][~np.isnan(values[drawn])])
        limit = float(np.quantile(sizes, 0.98) or sizes.max()) if sizes.any() else 1.0
        shown = one.gene_rows[kept][rows]
        return Block(
            shown, pool[columns], len(own), values[drawn], errors[drawn], signs[rows], limit
        )

    @cached_property
    def _pool(self) -> tuple[Ints, Storage, Floats]:
        """The conditions that may be drawn, their values, and what is subtracted from each gene."""
        matrix = self.data.matrix
        means = np.zeros(matrix.shape[0]) if self.is_centred else matrix.means("gene")
        if not self.data.is_sparse:
            return np.arange(matrix.shape[1]), matrix, means
        pool = np.unique(np.concatenate([*map(self._candidates, range(len(self.patterns)))]))
        return pool, matrix.take(slice(None), pool), means

    def _candidates(self, number: int) -> Ints:
        """A pattern's share of the pool. Single cells are chosen before their values are read."""
        inside = unpack(self.patterns.condition_bits[number], len(self.data.conditions))
        most = MOST_CONDITIONS if self.data.is_sparse else len(inside)
        return np.concatenate([thinned(np.flatnonzero(side), most) for side in (inside, ~inside)])


def thinned(items: Ints, most: int) -> Ints:
    return items.take(np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int))
