"""What an evaluator says of a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pandas as pd

Direction = Literal["higher", "lower", "neither"]


class Measure(NamedTuple):
    """Which way a number of the summary is better, and what it means."""

    better: Direction
    meaning: str


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Numbers for the whole result, a row for each pattern, and any further tables."""

    summary: Mapping[str, float] = field(default_factory=dict)
    per_pattern: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    better: Mapping[str, Direction] = field(default_factory=dict, repr=False)
    """Each measure's direction. The core fills it from the evaluator's `measures`."""
    skipped: str | None = None
    """The reason, if the evaluator did not apply."""
    evaluator: str = ""
    params: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The core fills these two in."""
