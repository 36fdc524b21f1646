"""Removing the effects of the design's columns by a linear model for each gene.

value = mean + the effect of each of the sample's groups + slope x (covariate - its mean) + rest,
where the effects of one column's groups sum to zero. This is the model of limma's
`removeBatchEffect` (Ritchie et al. 2015).
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, InputError, Transform, examples
from biquarry.kit import Floats, Ints, Listed, design_in_words, filled, fit_linear

_FEWEST_DEGREES = 2  # with one degree of freedom left, any two genes correlate perfectly
_LEVEL = "(level)"
_MOST_RAISED = 5  # times, since a gene that a batch lacks cannot be restored there


class Adjust(Transform):
    """Removes the effects of the columns that `adjust_for` names, keeping each gene's level.

    A group that the fit has not seen is left as it is. Sparse values are rescaled and not shifted.
    """

    name = "adjust"
    paper = "Ritchie et al. 2015, Nucleic Acids Res 43:e47"

    keep: Listed[str] = Field(
        default=[],
        description="Columns of adjust_for that are fitted but not removed, like limma's design.",
    )

    def fit(self, data: Dataset) -> pd.DataFrame:
        """Genes x terms: each group's effect, and each covariate's slope and its mean."""
        if not len(data.design.columns):
            raise InputError("The step adjust needs the columns to remove: give --adjust-for.")
        if unknown := [name for name in self.keep if name not in data.design]:
            raise InputError(f"To keep {examples(unknown)}, name it in --adjust-for too.")
        terms, means = _terms(data.design), data.design.select_dtypes(float).mean()
        terms[means.index] -= means
        coding = _sum_to_zero(data.design)
        model = np.column_stack([np.ones(len(terms)), terms.to_numpy() @ coding])
        if len(model) - np.linalg.matrix_rank(model) < _FEWEST_DEGREES:
            raise InputError(
                f"Adjusting {len(model)} samples for {examples(data.design.columns)} leaves no "
                "degrees of freedom in which genes could vary together. Adjust for fewer columns, "
                "and not for one that names each sample."
            )
        others = {f"{name} (mean)": mean for name, mean in means.items()}
        if data.is_sparse and data.matrix.extent[0] >= 0:
            coefficients = data.matrix.product(np.linalg.pinv(model).T)
            others[_LEVEL] = coefficients[:, 0]
        else:
            coefficients = _least_squares(data.values, model)
        effects = coefficients[:, 1:] @ coding.T
        return pd.DataFrame(effects, data.genes, terms.columns).assign(**others)

    def apply(self, data: Dataset, learnt: pd.DataFrame) -> Dataset:
        terms = _terms(data.design.drop(columns=self.keep, errors="ignore"))
        terms = terms[terms.columns.intersection(learnt.columns)]
        for name in terms.columns.intersection(data.design.columns):
            terms[name] -= learnt[f"{name} (mean)"].iloc[0]
        if _LEVEL in learnt:
            return data.with_values(data.matrix.mapped(_rescaling(learnt, terms)))
        effects = np.einsum("gt,st->gs", learnt[terms.columns].to_numpy(), terms.to_numpy(float))
        return data.with_values(data.values - effects)

    def summary(self, before: Dataset, after: Dataset) -> str:
        return f"removed the effects of {design_in_words(before.design.drop(columns=self.keep))}"


def _rescaling(learnt: pd.DataFrame, terms: pd.DataFrame) -> Callable[[Floats, Ints, Ints], Floats]:
    """Each stored value times its gene's level over its fitted value, so that zeros stay zeros."""
    from scipy.sparse import csr_array

    levels = learnt[_LEVEL].where(learnt[_LEVEL] > 0, np.inf)
    effects = learnt[terms.columns].div(levels, axis=0).to_numpy()
    # A sample has only one term of each column of the design, however many groups there are.
    design = csr_array(terms.to_numpy(float))
    is_used = np.arange((sizes := np.diff(design.indptr)).max(initial=0)) < sizes[:, None]
    numbers, values = np.zeros(is_used.shape, np.int32), np.zeros(is_used.shape)
    numbers[is_used], values[is_used] = design.indices, design.data
    return partial(_rescaled, effects, numbers.T.copy(), values.T.copy())


def _rescaled(
    effects: Floats, terms: Ints, sizes: Floats, values: Floats, genes: Ints, samples: Ints
) -> Floats:
    fitted = np.ones(len(values))
    for term, size in zip(terms, sizes, strict=True):
        fitted += effects[genes, term[samples]] * size[samples]
    return np.asarray(values / fitted.clip(1 / _MOST_RAISED), values.dtype)


def _terms(design: pd.DataFrame) -> pd.DataFrame:
    """Samples x terms: each covariate, and a column NAME=GROUP of 0 and 1 for each group."""
    if not len(design.columns):
        return design
    terms = pd.get_dummies(design, prefix_sep="=", dtype=float)
    return terms.loc[:, terms.columns.isin(design.columns) | terms.any()].copy()


def _sum_to_zero(design: pd.DataFrame) -> Floats:
    """Terms x coefficients. A covariate's is scaled, so that its unit cannot upset the fit."""
    from scipy.linalg import block_diag, null_space

    spreads = design.select_dtypes(float).std().fillna(0)
    slopes = np.diag(1 / spreads.where(spreads > 0, np.inf))
    groups = (column.nunique() for _, column in design.select_dtypes("category").items())
    return np.asarray(block_diag(slopes, *(null_space(np.ones((1, n))) for n in groups)))


def _least_squares(values: Floats, model: Floats) -> Floats:
    """Genes x coefficients, each gene fitted to the samples in which it has a value."""
    means = filled(values).mean(axis=1, keepdims=True)  # so that gaps cannot shift a gene's level
    return fit_linear(values - means, model).coefficients
