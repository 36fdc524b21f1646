"""The design of a comparison, and the reasons for which one cannot be tested."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from biquarry import InputError, NotApplicable, examples, suggestion
from biquarry.kit import Floats, as_numbers, design_columns, is_measurement

_CONTROL = re.compile(
    r"controls?|ctr?l|un-?(treated|trt|stimulated|infected)|wild[\W_]?type|wt|normal|healthy|mock"
    r"|vehicle|dmso|placebo|baseline",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Design:
    """An intercept, the covariates, and last the columns that are tested."""

    name: str
    """The sample column that is tested."""
    samples: pd.Index
    """Those that have a value in it."""
    classes: pd.Series
    """The number of samples in each class, with the reference first. It is empty for a slope."""
    matrix: Floats
    unit: float = 1
    """For a slope, the standard deviation by which the column was divided."""

    @classmethod
    def of(cls, column: pd.Series, covariates: pd.DataFrame, reference: str | None = None) -> Self:
        """Compare a column's classes, or fit a slope if it measures something."""
        numbers = as_numbers(column := column.dropna())
        if numbers is None or not is_measurement(numbers):
            return cls.of_classes(column, covariates, reference)
        if reference is not None:
            raise InputError(f"{column.name!r} is a measurement, so it has no reference class.")
        matrix = _checked(str(column.name), design_columns(numbers.to_frame()), covariates)
        return cls(str(column.name), column.index, pd.Series(), matrix, numbers.std(ddof=0))

    @classmethod
    def of_classes(
        cls, column: pd.Series, covariates: pd.DataFrame, reference: str | None = None
    ) -> Self:
        """Compare each class with the reference, by default the control or else the first."""
        name, classes = str(column.name), class_names(column := column.dropna())
        order = as_numbers(column)
        names = [
            *classes[
                (classes.str.casefold() if order is None else order).sort_values().index
            ].unique()
        ]
        if len(names) < 2:
            found = f"only the class {names[0]!r}" if names else "no values"
            raise NotApplicable(f"{name!r} has {found}. A comparison needs two or more classes.")
        if reference is None and len(controls := [*filter(_CONTROL.fullmatch, names)]) == 1:
            (reference,) = controls
        if reference is not None:
            names.insert(0, names.pop(place_of(reference, names, name)))
        if len(names) == len(column):
            raise NotApplicable(
                f"There are no replicates: each value of {name!r} has one sample, so the noise "
                "cannot be estimated. Test a column in which samples share a value."
            )
        indicators = pd.get_dummies(classes, dtype=float)[names]
        matrix = _checked(name, indicators.iloc[:, 1:], covariates)
        return cls(name, column.index, indicators.sum().astype(int), matrix)

    @property
    def n_tested(self) -> int:
        return max(len(self.classes) - 1, 1)


def class_names(column: pd.Series) -> pd.Series:
    """The values as text, with 2 for 2.0."""
    return column.astype(object).convert_dtypes().astype(str).str.removesuffix(".0")


def place_of(wanted: str, names: list[str], column: str) -> int:
    wanted = wanted if wanted in names else wanted.removesuffix(".0")
    if wanted not in names:
        raise InputError(f"{column!r} has no class {wanted!r}. {suggestion(wanted, names)}")
    return names.index(wanted)


def _checked(name: str, tested: pd.DataFrame, covariates: pd.DataFrame) -> Floats:
    """The design's matrix. A covariate that others determine is left out, as it adds nothing."""
    if name in covariates:
        raise InputError(f"{name!r} is what is tested, so leave it out of --adjust-for.")
    others = design_columns(covariates.loc[tested.index])
    matrix = _independent(np.column_stack([np.ones(len(tested)), others]))
    if _is_confounded(matrix, tested):
        alone = [
            column
            for column in others.columns.unique()
            if _is_confounded(np.column_stack([np.ones(len(tested)), others[[column]]]), tested)
        ]
        raise NotApplicable(
            f"{name!r} is confounded with {examples(alone or others.columns.unique())}: the "
            "effect of the one cannot be told from that of the other. Leave it out of --adjust-for."
        )
    if matrix.shape[1] + tested.shape[1] >= len(tested):
        raise NotApplicable(
            f"There are no replicates left: {name!r} and {examples(others.columns.unique())} "
            f"explain all {len(tested)} samples. Adjust for fewer columns."
        )
    return np.column_stack([matrix, tested])


def _independent(columns: Floats) -> Floats:
    """An orthogonal basis of the columns, each with a mean square of 1."""
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(basis[:, sizes > 1e-8 * sizes[0]] * np.sqrt(len(columns)))


def _is_confounded(others: Floats, tested: pd.DataFrame) -> bool:
    together = _independent(np.column_stack([others, tested]))
    return bool(together.shape[1] < _independent(others).shape[1] + tested.shape[1])
