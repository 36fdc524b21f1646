"""Values and datasets as people read them."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biquarry.model.errors import examples

if TYPE_CHECKING:
    from biquarry.model.dataset import Dataset


def as_text(value: Any) -> str:
    """A cell: three significant digits, whole numbers in full, and a dash for a gap."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return "-"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def as_html(lines: Sequence[str], table: pd.DataFrame) -> str:
    """A summary for a notebook. The classes keep MathJax away from a $ in an id."""
    title, *others = map(escape, lines)
    text = "".join(f"<br>{line}" for line in others)
    body = table.to_html(float_format=as_text)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{title}</b>{text}</p>{body}</div>'


def data_facts(data: "Dataset") -> Iterator[tuple[str, str]]:
    """What was read, topic by topic."""
    yield "Matrix", matrix_facts(data)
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


def matrix_facts(data: "Dataset") -> str:
    shape = f"{len(data.genes):,} genes x {len(data.conditions):,} conditions"
    if (missing := np.isnan(data.values)).all():
        return f"{shape}, with no values"
    extent = f"from {np.nanmin(data.values):.6g} to {np.nanmax(data.values):.6g}"
    return f"{shape}, {extent}, {missing.mean():.2%} missing"
