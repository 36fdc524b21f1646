"""The sample sheet as it is drawn beside the patterns."""

import numpy as np
import pandas as pd

from biquarry.kit.profiles import standardised
from biquarry.model.arrays import Ints
from biquarry.model.dataset import Dataset
from biquarry.report.blocks import Blocks, thinned

OVERVIEW_PATTERNS = 40
_OVERVIEW_SAMPLES = 500
_MOST_COLUMNS = 60
_FEW = 2  # so few different numbers are drawn as classes


def sheet_of(data: Dataset) -> pd.DataFrame:
    """The columns that vary, with the label first. Each holds floats, or else is categorical."""
    names = sorted(data.condition_info, key=lambda name: name != data.label)
    columns = (data.condition_info[name] for name in names)
    varying = [column for column in columns if column.nunique() + column.hasnans > 1][
        :_MOST_COLUMNS
    ]
    return pd.DataFrame({str(column.name): typed(column) for column in varying}, data.conditions)


def typed(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > _FEW:
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    codes, levels = pd.factorize(column, sort=True)
    names = levels.map(lambda level: f"{level:.12g}" if isinstance(level, float) else str(level))
    return pd.Series(pd.Categorical.from_codes(codes, names), column.index, name=column.name)


def are_ids(column: pd.Series) -> bool:
    """Whether a typed column names single samples, so that it groups nothing."""
    return column.dtype == "category" and column.nunique() > max(0.75 * int(column.count()), _FEW)


def overview_order(blocks: Blocks, among: Ints) -> Ints:
    """Samples by class, and then in their own order or by the pattern that is highest in each."""
    firsts = among[np.unique(blocks.classes[among], return_index=True)[1]]  # so no class is lost
    among = np.union1d(thinned(among, _OVERVIEW_SAMPLES), thinned(firsts, _MOST_COLUMNS))
    z = standardised(blocks.activity[:OVERVIEW_PATTERNS, among])
    keys = (among,) if blocks.data.ordered else (-z.max(axis=0), z.argmax(axis=0))
    return among[np.lexsort((*keys, blocks.classes[among]))]
