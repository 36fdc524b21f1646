"""The sample design: the columns of the sample sheet whose effect is to be removed."""

import hashlib
import re
from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd

from biquarry.model.arrays import Ints
from biquarry.model.errors import InputError, examples

_MOST_ALONE = 0.1  # the share of samples that may be the only one of their numbered batch
_FEW_GROUPS = 12  # so few cost little even if they are doses or days
_COMMON = 3  # samples for each number, on average
_SCORES = 4  # so few numbers may be stages or scores
_FULL = 2 / 3  # of the samples, in groups of the largest size
_GROUPS = re.compile(
    r"(patient|subject|donor|individual|participant|animal|mouse|pair|block|batch)"
    r"[\W_]?(id|no|number)?",
    re.IGNORECASE,
)
_MEASURED = re.compile(r"(?<![a-z])(age|weight|height|bmi)(?![a-z])", re.IGNORECASE)


def is_grouping(column: pd.Series) -> bool:
    """Whether a column names groups, rather than measuring something.

    Whole numbers name groups if the column is called like a subject or a batch, if they are few and
    common, if they count up from 0 or 1 and repeat, or if most groups have the full size, as pairs
    do when some samples are lost. Ages and weights do none of these.
    """
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return True
    sizes = column.dropna().astype(float).value_counts()
    numbers = sizes.index.to_numpy()
    if (numbers % 1).any() or _is_named_as_measured(column):
        return False
    if _GROUPS.fullmatch(str(column.name)) or _are_even(sizes):
        return True
    if (sizes == 1).sum() > _MOST_ALONE * sizes.sum():
        return False
    return _are_few(sizes) or bool(numbers.min() in (0, 1) and numbers.max() <= len(numbers))


def as_numbers(column: pd.Series) -> pd.Series | None:
    """Read a column of the sample sheet as numbers.

    Parameters
    ----------
    column : Series
        Numbers or text.

    Returns
    -------
    Series or None
        The column as doubles, or None unless all its values are numbers.

    Examples
    --------
    >>> bq.kit.as_numbers(pd.Series(["2", "10"])).tolist()
    [2.0, 10.0]
    """
    numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    return numbers if numbers.count() == column.count() else None


def is_measurement(numbers: pd.Series) -> bool:
    """Tell whether numbers are too many to be classes, as ages are and a few doses are not.

    Parameters
    ----------
    numbers : Series
        One for each sample.

    Returns
    -------
    bool

    Examples
    --------
    >>> bq.kit.is_measurement(pd.Series([31, 45, 52, 58, 60, 77]))
    True
    """
    sizes = numbers.value_counts()
    are_classes = _are_few(sizes) or sizes.min() == sizes.max() > 1 or is_grouping(numbers)
    return _is_named_as_measured(numbers) or (len(sizes) > _SCORES and not are_classes)


def _is_named_as_measured(column: pd.Series) -> bool:
    return bool(_MEASURED.search(str(column.name))) and column.nunique() > _SCORES


def _are_even(sizes: pd.Series) -> bool:
    return bool(sizes.max() > 1 and sizes[sizes == sizes.max()].sum() >= _FULL * sizes.sum())


def _are_few(sizes: pd.Series) -> bool:
    return len(sizes) <= _SCORES or (len(sizes) <= _FEW_GROUPS and sizes.mean() >= _COMMON)


def design_table(columns: pd.DataFrame, groupings: Collection[str]) -> pd.DataFrame:
    """The columns as categories if they are among `groupings`, and otherwise as doubles."""
    typed: dict[Hashable, pd.Series] = {}
    for name, column in columns.items():
        if name in groupings:
            typed[name] = column.astype(object).convert_dtypes().astype("string").astype("category")
        else:
            typed[name] = pd.to_numeric(column, errors="coerce").astype(float)
        if len(lacking := columns.index[typed[name].isna()]):
            raise InputError(
                f"To adjust for {name!r}, every sample needs a value for it. "
                f"These have none: {examples(lacking)}."
            )
    return pd.DataFrame(typed, columns.index)


def design_columns(design: pd.DataFrame) -> pd.DataFrame:
    """Turn a design into columns of a linear model that has an intercept besides.

    Parameters
    ----------
    design : DataFrame
        Categories and doubles, as in `Dataset.design`.

    Returns
    -------
    DataFrame
        Each number standardised, and an indicator for each group but the first. Each is named like
        the column that it comes from, so names repeat.

    Examples
    --------
    >>> bq.kit.design_columns(pd.DataFrame({"batch": pd.Categorical(["a", "b", "c"])}))
       batch  batch
    0    0.0    0.0
    1    1.0    0.0
    2    0.0    1.0
    """
    parts = [design[[]]]
    for name, column in design.items():
        if column.dtype == float:
            part = ((column - column.mean()) / column.std(ddof=0)).to_frame()
            part = part.iloc[:, : int(column.nunique() > 1)]
        else:
            part = pd.get_dummies(column.astype(object), drop_first=True, dtype=float)
        parts.append(part.set_axis([name] * part.shape[1], axis=1))
    return pd.concat(parts, axis=1)


def design_in_words(design: pd.DataFrame) -> str:
    """Say what each column of a design was taken for.

    Parameters
    ----------
    design : DataFrame
        Categories and doubles, as in `Dataset.design`.

    Returns
    -------
    str

    Examples
    --------
    >>> design = pd.DataFrame({"sex": pd.Categorical(["f", "m"]), "age": [41.0, 60]})
    >>> bq.kit.design_in_words(design)
    'sex (2 groups) and age (a number)'
    """
    return " and ".join(
        f"{name} ({'a number' if column.dtype == float else f'{column.nunique()} groups'})"
        for name, column in design.items()
    )


def design_digest(design: pd.DataFrame) -> str:
    """A hash by which a changed sample sheet is noticed."""
    columns = {name: column.tolist() for name, column in design.items()}
    return hashlib.sha256(repr(columns).encode()).hexdigest()


def strata_of(design: pd.DataFrame) -> Ints:
    """A number for each sample, shared by those that agree in every categorical column."""
    groups = design.select_dtypes("category")
    if not len(groups.columns):
        return np.zeros(len(design), np.int64)
    return np.asarray(groups.groupby(list(groups.columns), observed=True).ngroup(), np.int64)
