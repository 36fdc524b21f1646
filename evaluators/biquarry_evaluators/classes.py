"""Patterns' conditions against the samples' classes."""

import numpy as np
import pandas as pd

from biquarry import NotApplicable, PatternSet
from biquarry.kit import Floats, count_bits, pack


def class_sizes(labels: pd.Series) -> pd.Series:
    """The number of samples in each class, in order of name. There must be two classes or more."""
    sizes = labels.value_counts().sort_index()
    if len(sizes) < 2:
        raise NotApplicable(f"The labels, {labels.name!r}, have fewer than two classes.")
    return sizes


def class_counts(patterns: PatternSet, labels: pd.Series) -> tuple[Floats, pd.Series]:
    """Patterns x classes: each one's conditions in each class. Also the classes' sizes."""
    sizes = class_sizes(labels)
    members = (pack(labels.isin([name]).to_numpy()) for name in sizes.index)
    counts = [count_bits(patterns.condition_bits & bits) for bits in members]
    return np.column_stack(counts).astype(float), sizes
