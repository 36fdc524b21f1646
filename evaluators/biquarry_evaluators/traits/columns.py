"""The columns of a sample sheet as numbers that an activity can be correlated with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from biquarry.kit import Floats

_SMALLEST_CLASS = 2
_BATCH = "batch|plate|lane|run|flow ?cell|library|date|cent(er|re)|chip|slide|experiment"
_TIME = "time|timepoint|hours?|days?|weeks?|order|stage"
_ID = "ids?|number|no|index|barcode|unnamed"


class Trait(NamedTuple):
    """A numeric column, or one class of a categorical one as 1 against 0."""

    column: str
    level: str
    values: Floats
    other: str = ""
    """The other class, if there are just two."""


def is_batch(name: str) -> bool:
    """Whether a column is named like a technical grouping."""
    return _has_word(name, f"({_BATCH})(e?s)?") and not _has_word(name, "group|size|condition")


def traits_of(name: str, column: pd.Series, is_label: bool) -> Iterator[Trait]:
    """Nothing for a column of ids, or one that does not vary."""
    known = column.dropna()
    if (n_values := known.nunique()) < 2:
        return
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        is_whole = not (known.astype(float) % 1).any()
        is_run = known.min() in (0, 1) and known.max() - known.min() == n_values - 1
        is_id = _has_word(name, _ID) or (is_run and not _has_word(name, _TIME))
        if is_whole and n_values == len(known) and is_id:
            return
        if not (is_whole and (is_label or is_batch(name)) and 2 * n_values <= len(known)):
            values = column.to_numpy(float, na_value=np.nan)
            yield Trait(name, "", np.where(np.isfinite(values), values, np.nan))
            return
    text = column.convert_dtypes().astype("string")
    sizes = text.value_counts().sort_index()
    if sizes[sizes < _SMALLEST_CLASS].sum() > len(known) / 2:
        return
    for level in sizes.index[1:] if len(sizes) == 2 else sizes.index:
        if min(sizes[level], len(known) - sizes[level]) >= _SMALLEST_CLASS:
            values = (text == level).to_numpy(float, na_value=np.nan)
            yield Trait(name, level, values, sizes.index[0] if len(sizes) == 2 else "")


def _has_word(name: str, words: str) -> bool:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])|[^A-Za-z]", " ", name)
    return bool(re.search(rf"\b({words})\b", spaced, re.IGNORECASE))
