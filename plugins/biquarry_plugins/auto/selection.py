"""The final list: no copies, and patterns that follow a technical property last."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from biquarry import Dataset
from biquarry.kit import LARGEST_LOG, Floats, standardised
from biquarry_plugins.auto.factor import Factor
from biquarry_plugins.auto.modules.members import MIN_GENES

# Two patterns are copies if their activities correlate so, and they share so many of the smaller's
# genes. The correlation has a margin below 0.9, since the core treats gaps a little differently.
_COPY_CORRELATION, _COPY_GENES = 0.895, 0.1
_TECHNICAL = 0.8  # the correlation with depth or gaps, if its z-score is also above the next
_TECHNICAL_Z = 3.3


def distinct(
    factors: Sequence[Factor], values: Floats, limit: int, max_overlap: float
) -> list[Factor]:
    """Up to `limit` of them, in their order, skipping any that repeats an earlier one."""
    room, chosen = min(limit, len(factors)), list[Factor]()
    genes, conditions = (np.zeros((size, room), bool) for size in values.shape)
    activities, sizes, areas = np.zeros((room, values.shape[1])), np.zeros(room), np.zeros(room)
    for factor in factors:
        if len(chosen) == room:
            break
        activity, size = factor.activity(values), len(factor.rows)
        shared, area = genes[factor.rows].sum(axis=0), size * len(factor.columns)
        is_alike = np.abs(activities @ activity) > _COPY_CORRELATION
        is_copy = is_alike & (shared > _COPY_GENES * sizes.clip(max=size))
        overlaps = shared * conditions[factor.columns].sum(axis=0) / areas.clip(min=area)
        if not is_copy.any() and overlaps.max() <= max_overlap:
            place = len(chosen)
            genes[factor.rows, place] = conditions[factor.columns, place] = True
            activities[place], sizes[place], areas[place] = activity, size, area
            chosen.append(factor)
    return chosen


def technical_last(factors: Sequence[Factor], data: Dataset) -> list[Factor]:
    """Mark those that follow the samples' depth or gaps, or are several probes of a few genes."""
    properties, genes = _technical_properties(data), _gene_names(data)
    marked = []
    for factor in factors:
        activity = factor.activity(data.values)
        follows = "repeated genes" if len(set(genes[factor.rows])) < MIN_GENES else ""
        for name, (totals, of_genes) in properties.items():
            # The pattern's own genes are left out, or a large one would follow itself.
            own = totals - of_genes[factor.rows].sum(axis=0)
            own = np.log(own.clip(1e-300)) if name == "depth" else own
            r = min(abs(standardised(own[None])[0] @ activity) / len(own) ** 0.5, 0.999999)
            z = np.arctanh(r) * (len(own) - 3) ** 0.5
            if not follows and r > _TECHNICAL and z > _TECHNICAL_Z:
                follows = name
        marked.append(replace(factor, follows=follows))
    return sorted(marked, key=lambda factor: bool(factor.follows))


def _gene_names(data: Dataset) -> np.ndarray:
    """Each row's symbol or else its id, which the probes of one gene share."""
    ids = np.asarray(data.gene_map().ids, object)
    symbols = data.symbols
    return ids if symbols is None else np.where(symbols.fillna("") == "", ids, symbols)


def _technical_properties(data: Dataset) -> Mapping[str, tuple[Floats, np.ndarray]]:
    """Each property of the samples, and each gene's part in it."""
    parts: dict[str, np.ndarray] = {}
    if (gaps := np.isnan(data.values)).any():
        parts["missing values"] = gaps
    if data.raw and np.fmax.reduce(data.raw.values, None) > LARGEST_LOG:
        read = np.nan_to_num(data.raw.values[data.raw.genes.get_indexer(data.genes)]).clip(0)
        # Each gene counts alike, since a few abundant ones may make up most of the reads.
        parts["depth"] = read / read.mean(axis=1, keepdims=True).clip(1e-300)
    return {name: (part.sum(axis=0), part) for name, part in parts.items()}
