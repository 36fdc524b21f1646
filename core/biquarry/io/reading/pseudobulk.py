"""Summing single cells into one sample for each group."""

from dataclasses import replace

import numpy as np
import pandas as pd

from biquarry.io.reading.column_names import position_of
from biquarry.io.reading.duplicates import numbered
from biquarry.kit import LARGEST_LOG
from biquarry.model.dense import frozen, storage_of
from biquarry.model.errors import InputError
from biquarry.model.table import Matrix


def pseudobulk(matrix: Matrix, names: list[str]) -> Matrix:
    """The sums, with the columns of the sheet that are constant within each group."""
    from scipy.sparse import csr_array

    cells, values = matrix.conditions, storage_of(frozen(matrix.values))
    keys = cells.iloc[:, [position_of(name.strip(), [*map(str, cells)]) for name in names]]
    lowest, highest = values.extent
    is_logged = highest < LARGEST_LOG and (values.sums("sample") % 1).any()
    if is_logged or lowest < 0 or not values.is_complete:
        raise InputError(
            "--pseudobulk sums counts, and these are none. Name their layer with --layer."
        )
    kept = np.flatnonzero(keys.notna().all(axis=1))
    if not len(kept):
        raise InputError("No cell has a value in all the columns of --pseudobulk.")
    groups = cells.iloc[kept].groupby([keys[key].iloc[kept] for key in keys], observed=True)
    numbers = groups.ngroup().to_numpy()
    grouping = csr_array((np.ones(len(kept)), (kept, numbers)), (len(cells), groups.ngroups))
    sheet = cells.iloc[kept[np.unique(numbers, return_index=True)[1]]]
    ids = numbered(map("/".join, sheet[keys.columns].astype(str).to_numpy()))
    is_constant = cells.iloc[kept].groupby(numbers).nunique(dropna=False).max() == 1
    sheet = sheet.loc[:, is_constant].set_axis(pd.Index(ids)).assign(n_cells=np.bincount(numbers))
    note = f"Summed {len(kept):,} of {len(cells):,} cells into {len(sheet):,} samples."
    sums = values.product(grouping)
    return replace(matrix, values=sums, conditions=sheet, notes=[*matrix.notes, note])
