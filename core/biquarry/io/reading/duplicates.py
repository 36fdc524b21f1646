"""Numbering or merging the repeated ids of genes and samples."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from biquarry.model.arrays import Floats
from biquarry.model.dataset import ID_IN_FILE
from biquarry.model.dense import storage_of
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Matrix


def numbered(ids: Iterable[str]) -> list[str]:
    """The ids made distinct: later repeats become ID#2, ID#3 and so on."""
    listed = list(ids)
    taken, distinct = set(listed), []
    seen: Counter[str] = Counter()
    for name in listed:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in taken:
            seen[name] += 1
        distinct.append(f"{name}#{seen[name]}" if seen[name] > 1 else name)
    return distinct


def unnumbered(ids: pd.Index) -> pd.Index:
    """The inverse of `numbered`: ID#2 becomes ID, if ID is there too."""
    plain = ids.str.replace(r"#([2-9]|[1-9]\d+)$", "", regex=True)
    return ids.where(~plain.isin(ids), plain)


def with_distinct_ids(matrix: Matrix) -> Matrix:
    """The matrix with its repeats numbered, and their ids as read in a column of their own."""
    notes, axes = list(matrix.notes), {}
    for what, info in (("genes", matrix.genes), ("conditions", matrix.conditions)):
        if not info.index.is_unique:
            repeats = info.index[info.index.duplicated()]
            notes.append(
                f"Repeated ids of {what} ({len(repeats):,}): {examples(repeats.unique())}."
            )
            info = info.assign(**{ID_IN_FILE: info.index}).set_axis(numbered(info.index))
        axes[what] = info
    return replace(matrix, genes=axes["genes"], conditions=axes["conditions"], notes=notes)


def merged(matrix: Matrix, how: str) -> Matrix:
    """Replace the repeats of each id by their mean, or by the one with the largest variance."""
    if matrix.categories and ID_IN_FILE in matrix.conditions:
        raise InputError("Repeated samples cannot be merged where some genes are categorical.")
    if ID_IN_FILE not in matrix.genes and ID_IN_FILE not in matrix.conditions:
        return matrix
    values, genes = _merged_rows(storage_of(matrix.values).dense, matrix.genes, how)
    transposed, conditions = _merged_rows(values.T, matrix.conditions, how)
    return replace(matrix, values=transposed.T, genes=genes, conditions=conditions)


def _merged_rows(values: Floats, info: pd.DataFrame, how: str) -> tuple[Floats, pd.DataFrame]:
    if ID_IN_FILE not in info:
        return values, info
    groups, ids = pd.factorize(info[ID_IN_FILE])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A row may be all NaN.
        variances = (
            np.nan_to_num(np.nanvar(values, axis=1), nan=-1)
            if how == "max-variance"
            else 0 * groups
        )
    chosen = pd.Series(variances).groupby(groups).idxmax().to_numpy()
    values = (
        pd.DataFrame(values).groupby(groups).mean().to_numpy() if how == "mean" else values[chosen]
    )
    return values, info.iloc[chosen].drop(columns=ID_IN_FILE).set_axis(ids)
