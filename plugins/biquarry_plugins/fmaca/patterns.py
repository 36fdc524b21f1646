"""Associations as patterns: an event's genes, in the samples where it holds."""

import numpy as np
import pandas as pd

from biquarry import Dataset, Pattern
from biquarry_plugins.fmaca import rules
from biquarry_plugins.fmaca.events import Events, Item
from biquarry_plugins.fmaca.fuzzy import FuzzyClusters


def as_patterns(
    events: Events,
    items: list[Item],
    intervals: pd.DataFrame,
    clusters: FuzzyClusters,
    has_classes: bool,
) -> list[Pattern]:
    """Two versions of a gene may give the same genes and samples: the stronger event counts."""
    data, texts = clusters.data, intervals["text"].tolist()
    patterns: dict[tuple[object, ...], Pattern] = {}
    cluster = dict(zip(data.genes.tolist(), clusters.crisp.cluster, strict=True))
    classes = rules.class_items(data.labels) if has_classes else []
    conditions = data.conditions.to_numpy()
    signs = [_sign(item, data) for item in items]
    for event, residual in events.listed():
        genes = [items[i].gene for i in event]
        holds = np.all([items[i].holds for i in event], axis=0)
        scores = {"residual": residual, "clusters": len({cluster[gene] for gene in genes})}
        for label in classes:
            known = np.sum(holds & label.seen)
            scores[f"confidence_{label.category}"] = (
                np.sum(holds & label.holds) / known if known else np.nan
            )
        notes = {"event": " and ".join(texts[i] for i in event)}
        columns = {"sign": [signs[i] for i in event], "interval": event}
        pattern = Pattern(genes, conditions[holds], scores, notes, columns)
        patterns.setdefault((*genes, holds.tobytes()), pattern)
    return list(patterns.values())


def _sign(item: Item, data: Dataset) -> int:
    """-1 if the gene is lower, on average, inside the interval than outside it, and else +1."""
    values = data.values[data.genes.get_loc(item.gene)]
    return -1 if np.sum(values[item.holds] - values[item.seen].mean()) < 0 else 1
