"""Events that include the class, and classifying with them."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from biquarry.kit import Floats, Mask
from biquarry_plugins.fmaca.events import Events, Item

_COLUMNS = ["rule", "class", "weight", "residual", "samples", "confidence", "intervals"]


def weight_of_evidence(inside: int, n_inside: int, outside: int, n_outside: int) -> float:
    """ln(P(x | y) / P(x | not y)), with 0.5 added to all four counts if one is zero."""
    half = 0.5 * (0 in (inside, n_inside - inside, outside, n_outside - outside))
    return math.log(
        (inside + half) / (n_inside + 2 * half) * (n_outside + 2 * half) / (outside + half)
    )


def class_items(labels: pd.Series) -> list[Item]:
    """The classes as the categories of a gene with a name that no gene has."""
    names = sorted(labels.dropna().unique())
    known = labels.notna().to_numpy()
    return [
        Item("", "", np.nan, np.nan, name, labels.isin([name]).to_numpy(), known) for name in names
    ]


def rule_table(events: Events, items: Sequence[Item], used: pd.DataFrame) -> pd.DataFrame:
    """Each event starts with its class. The items after the classes are the `used` intervals."""
    rows = []
    texts = used["text"].to_dict()
    numbers = used.index.tolist()
    for (first, *rest), residual in events.listed():
        label = items[first]
        holds = np.all([items[i].holds for i in rest], axis=0) & label.seen
        known = np.all([items[i].seen for i in rest], axis=0) & label.seen
        counts = [
            int(np.sum(x & side)) for side in (label.holds, ~label.holds) for x in (holds, known)
        ]
        weight = weight_of_evidence(*counts)
        intervals = [numbers[item - len(items)] for item in rest]
        text = (
            f"{' and '.join(texts[i] for i in intervals)} => {label.category}, weight {weight:.2g}"
        )
        confidence = counts[0] / holds.sum() if holds.any() else np.nan
        rows.append([text, label.category, weight, residual, holds.sum(), confidence, intervals])
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def evidence(rules: pd.DataFrame, genes: Sequence[str], holds: Mask) -> Floats:
    """One class's total for each sample: longest and weightiest rules first, each gene once."""
    total = np.zeros(holds.shape[1])
    used = {gene: np.zeros(holds.shape[1], bool) for gene in genes}
    ranked = zip(rules["intervals"], rules["weight"], strict=True)
    for intervals, weight in sorted(ranked, key=lambda rule: (-len(rule[0]), -abs(rule[1]))):
        applies = np.all([holds[i] & ~used[genes[i]] for i in intervals], axis=0)
        total += weight * applies
        for interval in intervals:
            used[genes[interval]] |= applies
    return total


def summary(rules: pd.DataFrame) -> str:
    if rules.empty:
        return "There are no rules, so every sample would get the largest class."
    return f"The table `rules` has {len(rules):,}. The weightiest is: {rules['rule'].iloc[0]}."
