"""What comparing an experiment's runs gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Ranking:
    """Miners by their mean rank over independent cases, such as datasets."""

    table: pd.DataFrame
    """Miners, best first: `rank`, `mean` with its 95% interval `low` to `high`, `failed`."""
    scores: pd.DataFrame
    """Cases x miners, with the worst score in place of a failure."""
    friedman_p: float
    """The chance of ranks so unequal if the miners were equally good. NaN if it cannot be told."""
    critical_difference: float
    """Mean ranks further apart than this differ at the 5% level (Nemenyi)."""
    pairs: pd.DataFrame
    """Miners x miners: Nemenyi's p-values."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """An experiment's miners, compared by one measure."""

    runs: pd.DataFrame
    """The runs, with the columns `configuration` (the miner and what tells it from others of its name)
    and `score` (the measure, with the worst score in place of a failure)."""
    measure: str | None
    better: str
    rankings: Mapping[str, Ranking]
    """`untuned` has the miners without a grid. `tuned` adds the rest, tuned on other cases."""
    chosen: pd.DataFrame
    """The grid point that each tuned miner got for each case, and where it was chosen."""
    notes: Sequence[str]

    def to_frame(self) -> pd.DataFrame:
        """All rankings in one table."""
        parts = [
            ranking.table.reset_index().assign(
                ranking=name,
                measure=self.measure,
                cases=len(ranking.scores),
                friedman_p=ranking.friedman_p,
                p_against_best=ranking.pairs.iloc[0].to_numpy(),
            )
            for name, ranking in self.rankings.items()
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["miner"])
