"""The interdependence R(A, B) = I(A; B) / H(A, B) of continuous or categorical genes."""

import math

import numpy as np

from biquarry import Dataset, Run, discretizer
from biquarry.kit import Floats, Ints, pack
from biquarry_plugins.fmaca.ocdd import best_cuts, classes_of_row, smallest_interval, xlogx

STEPS = 2**16 - 1  # the table of all pairs holds R in this many steps, in 2 bytes


def n_bins(n_samples: int, alpha: float) -> int:
    """As many as leave about `alpha` samples in each cell of a pair's table."""
    return int(np.clip(round(math.sqrt(n_samples // alpha)), 2, 100))


class Interdependence:
    """Two continuous genes are binned. Against a categorical gene, a continuous one gets OCDD."""

    def __init__(self, data: Dataset, binning: str, bins: int, min_share: float) -> None:
        self.data = data
        self.min_size = smallest_interval(len(data.conditions), min_share)
        self.is_categorical = data.genes.isin(list(data.categories))
        self.codes = discretizer(binning, n_levels=bins).discretize(data).first.astype(np.int16)
        self.codes[self.is_categorical] = np.nan_to_num(data.values[self.is_categorical], nan=-1)
        self.bits = np.stack(
            [pack(self.codes == code) for code in range(self.codes.max(initial=0) + 1)], 1
        )

    def of(self, genes: Ints, first_other: int = 0) -> Floats:
        """Some genes' R with every gene from `first_other` on."""
        from biquarry_plugins.fmaca.kernels import fill_interdependence

        found = np.empty((len(genes), len(self.codes) - first_other), np.float32)
        fill_interdependence(
            self.codes, self.bits, genes, first_other, xlogx(self.codes.shape[1]), found
        )
        mixed = self.is_categorical[genes, None] != self.is_categorical[first_other:]
        for place, other in np.argwhere(mixed) if self.data.categories else ():
            found[place, other] = self._mixed(genes[place], first_other + other)
        return found

    def table(self, run: Run) -> Ints:
        """R of all pairs, from 0 to STEPS."""
        n_genes = len(self.codes)
        table = np.empty((n_genes, n_genes), np.uint16)

        def fill(part: slice) -> None:
            found = self.of(np.arange(part.start, part.stop), part.start)
            steps = (found * STEPS + 0.5).astype(np.uint16)
            table[part, part.start :], table[part.start :, part] = steps, steps.T

        at_once = 1 if self.data.categories else 2**28 // self.codes.size
        run.each(fill, n_genes, min(at_once, 64), "Interdependence")
        return table  # type: ignore[return-value]

    def _mixed(self, gene: int, other: int) -> float:
        categorical, continuous = (gene, other) if self.is_categorical[gene] else (other, gene)
        classes = classes_of_row(self.data, categorical)
        return best_cuts(
            self.data.values[continuous], classes, max(3, int(classes.max()) + 1), self.min_size
        )[1]
