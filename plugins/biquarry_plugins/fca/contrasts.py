"""The concepts that set a class of samples apart, which are the patterns of `fca-compare`.

For a class and a level, a gene's contrast is

    P(the gene has the level | class) - P(the gene has the level | other classes).

The genes with a large contrast are grouped into concepts by the attributes that they share.
"""

from itertools import product

import numpy as np
import pandas as pd

from biquarry import Dataset, Levels, Pattern
from biquarry.kit import Ints, Mask, unpack
from biquarry_plugins.fca.level_context import joined_names
from biquarry_plugins.fca.sample_lattices import all_concepts


def contrast_patterns(
    data: Dataset, levels: Levels, attributes: pd.DataFrame, min_contrast: float, max_concepts: int
) -> list[Pattern]:
    """The patterns of every class and level, by falling sum of their genes' contrasts."""
    patterns, seen = [], ~np.isnan(data.values)
    for label, level in product(sorted(data.labels.dropna().unique()), levels.names):
        inside = data.labels.isin([label]).to_numpy()
        held = levels.mask(level)
        sides = inside, ~inside & data.labels.notna().to_numpy()
        with np.errstate(invalid="ignore"):
            own, others = (held[:, s].sum(axis=1) / seen[:, s].sum(axis=1) for s in sides)
        contrast = own - others
        for rows, shared in _families(contrast >= min_contrast, attributes, max_concepts):
            scores, columns = {"contrast": contrast[rows].sum()}, {"weight": contrast[rows]}
            notes = {"class": label, "level": level, "attributes": shared}
            patterns.append(
                Pattern(data.genes[rows], data.conditions[inside], scores, notes, columns)
            )
    return sorted(patterns, key=lambda pattern: -pattern.scores["contrast"])


def _families(chosen: Mask, attributes: pd.DataFrame, max_concepts: int) -> list[tuple[Ints, str]]:
    """The concepts of two or more chosen genes: their rows, and the attributes that they share."""
    if len(rows := np.flatnonzero(chosen)) < 2:
        return []
    one_level = np.ones((len(rows), 1), bool)
    concepts, extents = all_concepts(one_level, attributes.iloc[rows], max_concepts)
    shared = unpack(concepts.intents, 1 + attributes.shape[1])[:, 1:]
    names = joined_names(shared, attributes.columns, ", ")
    return [(rows[e], name) for e, name in zip(extents, names, strict=True) if e.sum() >= 2]
