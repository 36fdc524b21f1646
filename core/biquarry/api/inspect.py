"""A dataset in words."""

from collections.abc import Iterator

import numpy as np

from biquarry.api.preparation import fit
from biquarry.model.dataset import Dataset
from biquarry.model.errors import NotApplicable, examples
from biquarry.plugin.interfaces import Miner


def facts(
    data: Dataset, miner: Miner, transform: str, top_genes: int | None
) -> Iterator[tuple[str, str]]:
    """What was read, topic by topic, and what the miner would get."""
    yield "Matrix", _matrix(data)
    yield "Genes", examples(data.genes)
    yield "Conditions", examples(data.conditions, 8) + " (in order)" * data.ordered
    for topic, names in (
        ("Gene columns", data.gene_info.columns),
        ("Sample columns", data.condition_info.columns),
        ("Categorical", list(data.categories)),
    ):
        if len(names):
            yield topic, examples(names, 20)
    if data.label:
        counts = data.labels.fillna("unlabelled").value_counts()
        yield (
            "Labels",
            f"{data.label}: {examples((f'{n} x {name}' for name, n in counts.items()), 10)}",
        )
    if data.truth is not None:
        yield "Truth", f"{len(data.truth):,} patterns"
    yield from (("Note", note) for note in data.notes)
    try:
        prepared, preparation = fit(data, miner.requirements(), transform, top_genes)
    except NotApplicable as reason:
        yield "Preparation", f"{miner.name} does not apply. {reason}"
    else:
        yield "Preparation", preparation.record["summary"]
        yield "Prepared", f"{_matrix(prepared)}, for {miner.name}"


def _matrix(data: Dataset) -> str:
    shape = f"{len(data.genes):,} genes x {len(data.conditions):,} conditions"
    if (missing := np.isnan(data.values)).all():
        return f"{shape}, with no values"
    extent = f"from {np.nanmin(data.values):.6g} to {np.nanmax(data.values):.6g}"
    return f"{shape}, {extent}, {missing.mean():.2%} missing"
