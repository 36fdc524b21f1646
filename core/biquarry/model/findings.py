"""What a miner returns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from biquarry.model.pattern import Pattern

if TYPE_CHECKING:
    import networkx as nx

type Graph = nx.Graph[Any]
type LazyGraph = Graph | Callable[[], Graph]


@dataclass(frozen=True, eq=False)
class Findings:
    """What a miner returns when it has more to give than patterns.

    Parameters
    ----------
    patterns : iterable of Pattern, or PatternSet
        Best first.
    tables : mapping of str to DataFrame
        Further results, which are stored and exported.
    graphs : mapping
        networkx graphs, or functions that build them when first asked for, such as a `SetOrder`.
    resolved : mapping
        The values chosen for parameters that were left to the miner, such as "auto".
    notes : sequence of str
        Sentences for the user.
    if_empty : str
        One more sentence, for when there are no patterns: why, and what to try.
    truncated : bool
        Whether the search was cut short.
    activity : DataFrame, optional
        The miner's own activities, as conditions x patterns. Its `score_samples` must then give
        the same for the same samples, since `biquarry.project` calls that for new ones.

    Examples
    --------
    >>> bq.Findings([], if_empty="No gene varies.").if_empty
    'No gene varies.'
    """

    patterns: Iterable[Pattern]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    graphs: Mapping[str, LazyGraph] = field(default_factory=dict)
    resolved: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    if_empty: str = ""
    truncated: bool = False
    activity: pd.DataFrame | None = None


class Graphs(Mapping[str, Graph]):
    """Graphs by name, each built on first use."""

    def __init__(self, given: Mapping[str, LazyGraph]) -> None:
        self.given = dict(given)
        self._built: dict[str, Graph] = {}

    def __getitem__(self, name: str) -> Graph:
        if name not in self._built:
            graph = self.given[name]
            self._built[name] = graph() if callable(graph) else graph
        return self._built[name]

    def __contains__(self, name: object) -> bool:
        return name in self.given

    def __iter__(self) -> Iterator[str]:
        return iter(self.given)

    def __len__(self) -> int:
        return len(self.given)
