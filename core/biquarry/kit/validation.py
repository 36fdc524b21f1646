"""Folds and scores by which a classifier is validated."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from biquarry.model.arrays import Ints, Mask


def stratified_folds(classes: Ints, n_folds: int, rng: np.random.Generator) -> Iterator[Mask]:
    """Deal the samples of each class out among folds.

    Parameters
    ----------
    classes : array of int
        Each sample's class, counted from 0.
    n_folds : int
        The most folds.
    rng : numpy.random.Generator
        The source of the order.

    Yields
    ------
    array of bool
        The samples that a fold holds out. The only sample of a class is never among them, so every
        class remains for training.

    Examples
    --------
    >>> folds = bq.kit.stratified_folds(np.array([0, 0, 1, 1, 2]), 2, np.random.default_rng(0))
    >>> [int(is_held.sum()) for is_held in folds]
    [2, 2]
    """
    folds = np.lexsort((rng.random(len(classes)), classes)).argsort() % n_folds
    folds[np.bincount(classes)[classes] < 2] = -1
    return (folds == fold for fold in np.unique(folds[folds >= 0]))


def auc(scores: pd.DataFrame, is_case: pd.Series) -> pd.Series:
    """Compute the area under the ROC curve: the chance that a case outscores a control.

    Parameters
    ----------
    scores : DataFrame
        Samples x classifiers. Missing scores are left out.
    is_case : Series of bool
        One for each sample.

    Returns
    -------
    Series
        The area for each column.

    Examples
    --------
    >>> bq.kit.auc(pd.DataFrame([1, 3, 2, 4]), pd.Series([False, False, True, True])).tolist()
    [0.75]
    """
    ranks = scores.rank()
    cases, controls = ranks[is_case].count(), ranks[~is_case].count()
    return (ranks[is_case].sum() - cases * (cases + 1) / 2) / (cases * controls)
