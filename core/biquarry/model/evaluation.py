"""What an evaluator says of a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pandas as pd

Direction = Literal["higher", "lower", "neither"]


class Measure(NamedTuple):
    """A number that an evaluator's summary may hold.

    Parameters
    ----------
    better : {"higher", "lower", "neither"}
        Which way it is better.
    meaning : str
        A sentence for the manual and the report.

    Examples
    --------
    >>> bq.evaluator("recovery").measures["ce"].better
    'higher'
    """

    better: Direction
    meaning: str


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What an evaluator says of a result. The core fills in the fields from `better` to `params`.

    Parameters
    ----------
    summary : mapping of str to float
        The measures of the whole result.
    per_pattern : DataFrame
        A row for each pattern, or none.
    tables : mapping of str to DataFrame
        Further tables.
    better : mapping of str to str
        Each measure's direction.
    skipped : str, optional
        The reason, if the evaluator did not apply.
    evaluator : str
        Its name.
    params : mapping
        Its parameters.
    notes : sequence of str
        Sentences for the user, such as how the genes were matched.

    Examples
    --------
    >>> bq.Evaluation({"mean_size": 12.5}).summary
    {'mean_size': 12.5}
    """

    summary: Mapping[str, float] = field(default_factory=dict)
    per_pattern: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    better: Mapping[str, Direction] = field(default_factory=dict, repr=False)
    skipped: str | None = None
    evaluator: str = ""
    params: Mapping[str, Any] = field(default_factory=dict, repr=False)
    notes: Sequence[str] = field(default=(), repr=False)
