"""A ranking in plain sentences: who wins, by how much, and whether the cases can tell."""

import math

import pandas as pd

from biquarry.model.comparison import LEVEL
from biquarry.model.text import as_text


def verdict(table: pd.DataFrame, differences: pd.DataFrame, measure: str, n_cases: int) -> str:
    """`table` and `differences` are those of a Ranking."""
    best, *others = table.index
    if not others:
        return f"{best} has no other miner to be compared with."
    own = differences[(differences["better"] == best) | (differences["worse"] == best)]
    is_won = (own["better"] == best) & (own["p_adjusted"] < LEVEL)
    beaten = [name for name in others if name in {*own["worse"][is_won]}]
    closest = own[(own["better"] == others[0]) | (own["worse"] == others[0])].iloc[0]
    if beaten == others:
        return (
            f"{best} wins, with an adjusted p of at most {own['p_adjusted'].max():.2g}. "
            + _lead(closest, measure, n_cases)
        )
    lead = _lead(closest, measure, n_cases)
    # The lowest p of n cases is 2 / 2^n, and Holm multiplies the lowest by the number of pairs.
    needed = math.floor(math.log2(2 * len(differences) / LEVEL)) + 1
    if n_cases < needed:
        return (
            f"There are too few cases to tell: {n_cases}, where {len(table)} miners need at least "
            f"{needed}. {lead}"
        )
    rivals = _listed([name for name in others if name not in beaten])
    wins = f" {best} does beat {_listed(beaten)}." if beaten else ""
    return (
        f"No miner clearly wins: {n_cases:,} cases do not put {best} above {rivals}.{wins} {lead}"
    )


def _lead(pair: pd.Series, measure: str, n_cases: int) -> str:
    if pair["ties"] == n_cases:
        return f"{pair['better']} and {pair['worse']} tie in every case."
    ahead = f"is ahead in {pair['wins']:,} of {n_cases:,} cases"
    size = f" by {as_text(abs(pair['difference']))}" * pd.notna(pair["difference"])
    if pair["difference"] < 0:
        behind = f"its mean {measure} trails that of {pair['worse']}{size}"
        return f"{pair['better']} {ahead}, but {behind}."
    interval = f" (95% interval {as_text(pair['low'])} to {as_text(pair['high'])})"
    return (
        f"{pair['better']} leads {pair['worse']}{size} in {measure}"
        f"{interval * pd.notna(pair['low'])}, and {ahead}."
    )


def _listed(names: list[str]) -> str:
    shown = names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
