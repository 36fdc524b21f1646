"""What a miner found, and how."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike
from typing_extensions import TypedDict  # pydantic validates only this one on Python 3.11

from biquarry.model.errors import examples
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.model.text import as_html, as_text

if TYPE_CHECKING:
    import networkx as nx

    from biquarry.model.dataset import Dataset

Graph: TypeAlias = "nx.Graph[Any]"
LazyGraph: TypeAlias = "Graph | Callable[[], Graph]"


@dataclass(frozen=True, eq=False)
class Findings:
    """What a miner returns when it has more to give than patterns."""

    patterns: Iterable[Pattern]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    graphs: Mapping[str, LazyGraph] = field(default_factory=dict)
    """networkx graphs, or functions that build them when first asked for, or SetOrders."""
    resolved: Mapping[str, Any] = field(default_factory=dict)
    """The values chosen for parameters that were left to the miner, such as "auto"."""
    notes: Sequence[str] = ()
    """Sentences for the user."""
    if_empty: str = ""
    """One more, for when there are no patterns: why, and what to try."""
    truncated: bool = False
    """Whether the search was cut short."""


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


class Provenance(TypedDict):
    """All that it takes to get a result again. docs/results.md explains each entry."""

    miner: str
    params: dict[str, Any]
    requested: dict[str, Any]
    supervised: bool
    seed: int
    input: dict[str, Any]
    preparation: dict[str, Any]
    notes: list[str]
    versions: dict[str, str]
    created: str
    seconds: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The patterns, tables and graphs of one run of a miner."""

    patterns: PatternSet
    provenance: Provenance
    tables: Mapping[str, pd.DataFrame]
    graphs: Graphs
    truncated: bool = False
    fitted: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What the preparation learnt about each gene, a column a step."""
    miner_class: type | None = None
    """Lets a miner that is in no registry mine again. It is not stored."""

    @classmethod
    def from_masks(cls, rows: ArrayLike, columns: ArrayLike, data: "Dataset") -> "Result":
        """Patterns made elsewhere, as patterns x genes and patterns x conditions of `data`."""
        return cls.from_patterns(
            PatternSet.from_masks(rows, columns, data.genes, data.conditions), data
        )

    @classmethod
    def from_patterns(cls, patterns: Iterable[Pattern], data: "Dataset") -> "Result":
        """Patterns made elsewhere, such as those of `read_patterns`, ready to be evaluated."""
        from biquarry.api.external import result_of

        return result_of(patterns, data)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the result to a folder, from which `biquarry.load` reads it."""
        from biquarry.io.store import save

        save(self, Path(folder), overwrite=overwrite)

    def memberships(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Genes x patterns and conditions x patterns, as Boolean tables indexed by id."""
        rows, columns = self.patterns.to_masks()
        names = [f"pattern_{number}" for number in range(len(self.patterns))]
        return (
            pd.DataFrame(rows.T, self.patterns.genes, names),
            pd.DataFrame(columns.T, self.patterns.conditions, names),
        )

    def to_anndata(self, adata: Any, key: str = "biquarry") -> None:
        """Put the memberships into `varm[key]` and `obsm[key]`, by id, and the rest into `uns`."""
        from biquarry.io.reading.frames import annotate

        annotate(adata, self, key)

    def __repr__(self) -> str:
        table = [self._first_rows().to_string(float_format=as_text)] if len(self.patterns) else []
        return "\n".join([*self._summary(), *table])

    def _repr_html_(self) -> str:
        return as_html(self._summary(), self._first_rows())

    def _summary(self) -> list[str]:
        cut = ", truncated" if self.truncated else ""
        headline = f"Result({self.provenance['miner']}: {len(self.patterns):,} patterns{cut})"
        return [headline, *self.provenance["notes"]]

    def _first_rows(self) -> pd.DataFrame:
        first = self.patterns[:5]
        return first.to_frame().assign(genes=[examples(pattern.genes, 3) for pattern in first])
