"""The plaid model, fitted by binary least squares (Turner, Bailey and Krzanowski 2005).

    x[i, j] = background[i, j] + sum of (mu + alpha[i] + beta[j]) + noise,

where the sum is over the layers that hold both gene i and condition j. Each layer has its own mean
mu, gene effects alpha and condition effects beta, and the background has the same additive form.
Layers are added one at a time, each to minimise the sum of the squared residuals.
"""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import (
    Bicluster,
    Floats,
    Ints,
    chance_threshold,
    collect,
    filled,
    highest,
    otsu_split,
    single_threaded,
    typical_counts,
    unit_scaled,
)

_ROUNDS = 12
_MOST_SHUFFLES = 29  # in noise, a search often ends without any layer


@dataclass
class Layer:
    """The fitted values of one layer, in its rows x its columns."""

    rows: Ints
    columns: Ints
    fit: Floats

    @property
    def sum_of_squares(self) -> float:
        return float(np.square(self.fit).sum(dtype=float))

    def as_bicluster(self, unit: float) -> Bicluster:
        """The layer in the data's units. A gene's signed weight is the mean plus its effect."""
        mean = float(self.fit.mean())
        gene_levels = unit * self.fit.mean(axis=1, dtype=float)
        return Bicluster(
            self.rows,
            self.columns,
            {"mean": unit * mean, "explained": unit**2 * self.sum_of_squares},
            {"sign": np.where(gene_levels < 0, -1, 1), "weight": np.abs(gene_levels)},
            {"effect": unit * (self.fit.mean(axis=0, dtype=float) - mean)},
        )


class Plaid(Miner):
    """Layers with a mean, gene effects and condition effects, which add up where they overlap.

    A layer is kept while it explains more than permuted residuals would. A
    gap gets its gene's mean.
    """

    name = "plaid"
    meanings = {
        "mean": "The mean that its layer adds to the values.",
        "explained": "The sum of squares that its layer explains.",
    }
    needs = Needs.CENTRED
    paper = "Turner, Bailey and Krzanowski 2005"
    departures = "Each layer is the best of several starts from single genes, not one from k-means."

    max_layers: int = Field(default=20, ge=1, description="The most layers.")
    release: float = Field(
        default=0.5,
        ge=0,
        lt=1,
        description="The share of a row or column that a layer must explain.",
    )
    starts: int = Field(default=10, ge=1, description="Starts for each layer.")
    shuffles: int = Field(
        default=3,
        ge=0,
        description="Permutations of the residuals, for the test against chance. 0 makes no test.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        residuals, unit = unit_scaled(filled(data.values))
        layers: list[Layer] = []
        least = math.inf if self.shuffles else 0
        with single_threaded(), run.progress("Layers", self.max_layers) as advance:
            while len(layers) < self.max_layers:
                _back_fit(layers, residuals)
                if not (found := self._layers(residuals)):
                    break
                layer = max(found, key=lambda layer: layer.sum_of_squares)
                # Strong layers raise the threshold, so it is computed again without them.
                if layer.sum_of_squares <= least:
                    least = min(least, self._by_chance(residuals, data, run))
                if layer.sum_of_squares <= least:
                    break
                residuals[np.ix_(layer.rows, layer.columns)] -= layer.fit
                layers.append(layer)
                advance()
        patterns = collect([layer.as_bicluster(unit) for layer in layers], data)
        return Findings(patterns, if_empty="No layer beats permuted data.")

    def _by_chance(self, residuals: Floats, data: Dataset, run: Run) -> float:
        gaps = np.isnan(data.values)

        def explained(permuted: Floats) -> Floats:
            left = np.where(gaps, residuals, permuted)
            return np.array(
                [layer.sum_of_squares for layer in self._layers(left - _additive(left))]
            )

        values = np.where(gaps, np.nan, residuals)
        return chance_threshold(
            explained,
            values,
            run,
            strata=data.strata,
            counts=typical_counts(data),
            n_searches=self.shuffles,
            most_searches=_MOST_SHUFFLES,
        ).score

    def _layers(self, residuals: Floats) -> list[Layer]:
        """A start is a gene with large residuals, in the conditions where they are largest."""
        transposed, layers = residuals.T.copy(), []
        for gene in highest(np.einsum("ij,ij->i", residuals, residuals), self.starts):
            line = residuals[gene] * (np.sign(np.sum(residuals[gene] ** 3)) or 1)
            columns = _upper_group(line)
            rows = _upper_group(residuals[gene, columns] @ transposed[columns])
            layers.append(self._fitted(residuals, transposed, rows, columns))
        return [*filter(None, layers)]

    def _fitted(
        self, residuals: Floats, transposed: Floats, rows: Ints, columns: Ints
    ) -> Layer | None:
        """Add the rows and columns that the layer fits at all, then prune those it fits poorly."""
        for release in (0, self.release):
            for _ in range(_ROUNDS):
                before = rows, columns
                if len(rows) < 2 or len(columns := _members(residuals[rows], columns, release)) < 2:
                    return None
                rows = _members(transposed[columns], rows, release)
                if all(map(np.array_equal, before, (rows, columns), strict=True)):
                    break
        fit = _additive(residuals[np.ix_(rows, columns)]) if len(rows) > 1 else None
        return None if fit is None else Layer(rows, columns, fit)


def _members(strip: Floats, inside: Ints, release: float) -> Ints:
    """The columns whose sum of squares, in the layer's rows, it cuts by a share over `release`."""
    levels = strip[:, inside].mean(axis=1)
    squares = np.einsum("ij,ij->j", strip, strip)
    explained = 2 * levels @ strip - levels @ levels
    if release:  # a member has an effect of its own, and is judged by its degrees of freedom
        explained[inside] += len(strip) * (strip[:, inside].mean(axis=0) - levels.mean()) ** 2
        freedom = (1 - 1 / len(strip)) * (1 - 1 / max(len(inside), 2))
        is_kept = (squares - explained) / freedom < (1 - release) * squares
        return np.asarray(inside[is_kept[inside]])
    return np.flatnonzero(explained > 0)


def _upper_group(values: Floats) -> Ints:
    """The positions above Otsu's threshold: at most half of all, but at least two."""
    upper = np.flatnonzero(otsu_split(values, max(len(values) // 2, 1))[0])
    return upper if len(upper) > 1 else np.sort(np.argsort(-values, kind="stable")[:2])


def _additive(block: Floats) -> Floats:
    return np.asarray(block.mean(axis=1, keepdims=True) + block.mean(axis=0) - block.mean())


def _back_fit(layers: list[Layer], residuals: Floats) -> None:
    """Fit the background, and each layer again, to what the others leave."""
    for _ in range(2):
        residuals -= _additive(residuals)
        for layer in layers:
            entries = np.ix_(layer.rows, layer.columns)
            change = _additive(residuals[entries])
            layer.fit += change
            residuals[entries] -= change
