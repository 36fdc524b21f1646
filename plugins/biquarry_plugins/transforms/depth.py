"""Correcting counts for the depth of their library."""

import warnings

import numpy as np
import pandas as pd

from biquarry import Dataset, InputError, Transform
from biquarry_plugins.transforms.filters import FEW_READS

_ENOUGH_GENES = 50  # for a median of ratios


class LibrarySize(Transform):
    """Divides each sample by its median ratio to a typical library.

    The ratios are of the genes with 10 or more reads in that library. If they are under 50, or
    under a fifth of all genes, the totals are used.
    """

    name = "library-size"

    def fit(self, data: Dataset) -> pd.Series:
        """Each gene's mean count in a library of the median size."""
        counts = data.values
        if (counts < 0).any():
            raise InputError(
                f"The step {self.name} meets the value {counts[counts < 0][0]:g}, and counts "
                "cannot be negative."
            )
        totals = np.nansum(counts, axis=0)
        totals[totals == 0] = np.nan
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
            typical = np.nanmean(counts / totals, axis=1) * np.nanmedian(totals)
        return pd.Series(np.nan_to_num(typical), data.genes)

    def apply(self, data: Dataset, learnt: pd.Series) -> Dataset:
        counts, typical = data.values, learnt.to_numpy(float)
        expected = np.where(np.isnan(counts), 0, typical[:, None]).sum(axis=0)
        well_read = typical >= FEW_READS
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty samples
            sizes = np.nansum(counts, axis=0) / expected
            if np.count_nonzero(well_read) >= max(_ENOUGH_GENES, len(counts) / 5):
                medians = np.nanmedian(counts[well_read] / typical[well_read, None], axis=0)
                sizes = np.where(medians > 0, medians, sizes)
        return data.with_values(counts / np.where(sizes > 0, sizes, 1))

    def summary(self, before: Dataset, after: Dataset) -> str:
        return "corrected for library size"
