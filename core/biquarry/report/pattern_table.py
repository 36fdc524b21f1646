"""The table of patterns, with what each column means, and each pattern in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.api.again import miner_class_of
from biquarry.model.evaluation import Evaluation
from biquarry.report.blocks import Blocks
from biquarry.report.result_plots import evaluator_of

FIRST = ["pattern", "direction", "genes", "conditions", "hub_genes"]
FIRST += ["best_term", "best_trait", "r", "stability", "resample_jaccard"]
_MEANINGS = {
    "pattern": "Its number in the files. The miner's best is 0.",
    "direction": "Whether its genes are up or down in its conditions, compared with the others.",
    "genes": "The number of its genes.",
    "conditions": "The number of the conditions in which it holds.",
    "hub_genes": "The genes of the largest weight, and ↓ marks one that is down.",
}
_MOSTLY, ALPHA = 0.9, 0.05


class Column(NamedTuple):
    """One column of the table. `source` names the evaluator that gave it, if one did."""

    name: str
    values: pd.Series
    meaning: str
    source: str = ""


def pattern_columns(blocks: Blocks, evaluations: Sequence[Evaluation]) -> list[Column]:
    """Those that matter most come first, and the empty ones are left out."""
    numbers = range(len(blocks.patterns))
    scores = blocks.patterns.to_frame(genes=False).reset_index(drop=True)
    own = {
        "pattern": numbers,
        "direction": [_direction(blocks, number) for number in numbers],
        "genes": scores.pop("n_genes"),
        "conditions": scores.pop("n_conditions"),
        "hub_genes": [blocks.hubs(number, 4) for number in numbers],
    }
    columns = [*_columns(pd.DataFrame(own), _MEANINGS)]
    columns += _columns(scores, getattr(miner_class_of(blocks.result), "meanings", {}))
    for evaluation in evaluations:
        evaluator = evaluator_of(evaluation)
        table = evaluator.pattern_columns(evaluation) if evaluator else evaluation.per_pattern
        table = table.drop(columns=["n_genes", "n_conditions"], errors="ignore")
        table = table[: len(numbers)].reset_index(drop=True).reindex(numbers)
        columns += _columns(table, getattr(evaluator, "meanings", {}), evaluation.evaluator)
    return sorted(columns, key=lambda column: [*FIRST, column.name].index(column.name))


def meaning_of(name: str, meanings: Mapping[str, str]) -> str:
    return next((text for key, text in meanings.items() if fnmatchcase(name, key)), "")


def _columns(
    table: pd.DataFrame, meanings: Mapping[str, str], source: str = ""
) -> Iterator[Column]:
    for name, values in table.items():
        if (values.dropna().astype(str) != "").any():
            yield Column(str(name), values, meaning_of(str(name), meanings), source)


def _direction(blocks: Blocks, number: int) -> str:
    if blocks.inside(number).all():
        return ""
    high, rising = _share_high(blocks, number), np.mean(blocks.members(number)["sign"] > 0)
    up = high * rising + (1 - high) * (1 - rising)
    return "up" if up >= _MOSTLY else "down" if up <= 1 - _MOSTLY else "both"


def _share_high(blocks: Blocks, number: int) -> float:
    """The share of a pattern's conditions in which it is more active than is usual elsewhere."""
    activity, inside = blocks.activity[number], blocks.inside(number)
    own, others = (activity[side & ~np.isnan(activity)] for side in (inside, ~inside))
    return float(np.mean(own > np.median(others))) if len(own) and len(others) else 0.5


def sentence(blocks: Blocks, evaluations: Sequence[Evaluation], number: int) -> str:
    """What a pattern is, for a reader who does not know the miner."""
    n_up, n_down = (int(np.sum(blocks.members(number)["sign"] == sign)) for sign in (1, -1))
    genes = [
        f"{count:,} {'gene is' if count == 1 else 'genes are'} {way}"
        for count, way in ((n_up, "up"), (n_down, "down"))
        if count
    ]
    high, n_own = _share_high(blocks, number), blocks.patterns.n_conditions[number]
    state = "high" if high >= _MOSTLY else "low" if high <= 1 - _MOSTLY else "either high or low"
    parts = [f"Where this pattern's activity is high, {' and '.join(genes)}."]
    if n_own < (n_all := len(blocks.data.conditions)):
        parts.append(f"It holds in {n_own:,} of the {n_all:,} conditions, where it is {state}.")
    rows: dict[str, Any] = {
        e.evaluator: e.per_pattern.iloc[number].dropna() for e in evaluations if len(e.per_pattern)
    }
    if (row := rows.get(defaults.GENE_SET_EVALUATOR, {})).get("p_adjusted", 1) < ALPHA:
        whose = f"{row.get('direction', '')} genes".strip()
        parts.append(
            f"Its {whose} are most enriched for “{row.get('description') or row['term']}”."
        )
    if (row := rows.get(defaults.TRAIT_EVALUATOR, {})).get("p_adjusted", 1) < ALPHA:
        trait = " = ".join(filter(None, [row["trait"], row["level"]]))
        parts.append(
            f"It is {'higher' if row['r'] > 0 else 'lower'} with {trait} (r = {row['r']:.2f})."
        )
    return " ".join(parts)
