"""What a miner found, and how."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biquarry.model import upward
from biquarry.model.activity import Activities, ActivitySource
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, examples
from biquarry.model.findings import Graphs
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.model.text import as_html, as_text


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
    """The patterns of one run of a miner, with their activity in every sample.

    Attributes
    ----------
    patterns : PatternSet
        Best first.
    provenance : dict
        The miner, its parameters, the input, the preparation and the notes.
    tables, graphs : mapping
        The miner's DataFrames and networkx graphs, by name.
    truncated : bool
        Whether the search was cut short.
    why_empty : str
        What the miner said about finding nothing.
    fitted : DataFrame
        What the preparation learnt about each gene.
    symbols : Series or None
        The genes' symbols by id, if the data had them.

    Examples
    --------
    >>> data = bq.Dataset([[0, 0, 4], [1, 1, 3]], ["a", "b"], ["x", "y", "z"])
    >>> result = bq.Result.from_patterns([bq.Pattern(["a", "b"], ["z"])], data)
    >>> result.activity["pattern_0"].to_dict()
    {'x': 0.5, 'y': 0.5, 'z': 3.5}
    >>> result.gene_table().round(2)
       pattern gene  sign  weight  correlation
    0        0    a     1     1.0          1.0
    1        0    b     1     1.0          1.0
    """

    patterns: PatternSet
    provenance: Provenance
    activity_source: ActivitySource
    tables: Mapping[str, pd.DataFrame]
    graphs: Graphs
    truncated: bool = False
    why_empty: str = ""
    has_own_activity: bool = False
    """Whether the miner supplied the activity, so that only it can project new samples."""
    fitted: pd.DataFrame = field(default_factory=pd.DataFrame)
    symbols: pd.Series | None = None
    plugin_classes: Mapping[str, type] = field(default_factory=dict)
    """By KIND/NAME, so that a miner or transform that is in no registry can run again."""

    @classmethod
    def from_masks(cls, rows: ArrayLike, columns: ArrayLike, data: Dataset) -> Result:
        """Patterns that were made elsewhere, ready to be evaluated.

        Parameters
        ----------
        rows, columns : array_like of bool
            Patterns x genes and patterns x conditions, as in scikit-learn's `biclusters_`.
        data : Dataset
            The data that they were found in.

        Returns
        -------
        Result
        """
        return cls.from_patterns(
            PatternSet.from_masks(rows, columns, data.genes, data.conditions), data
        )

    @classmethod
    def from_patterns(cls, patterns: Iterable[Pattern], data: Dataset) -> Result:
        """Patterns that were made elsewhere, ready to be evaluated.

        Parameters
        ----------
        patterns : iterable of Pattern
            Such as those of `read_patterns`.
        data : Dataset
            The data that they were found in.

        Returns
        -------
        Result
        """
        result: Result = upward.methods().result_of(patterns, data)
        return result

    @cached_property
    def activities(self) -> Activities:
        """The arrays behind `activity` and `gene_table`."""
        return self.activity_source.activities(self.patterns)

    @property
    def activity(self) -> pd.DataFrame:
        """Conditions x patterns. It is higher where a pattern's genes of sign +1 are higher."""
        if reason := self.activities.unavailable:
            raise InputError(reason)
        table = self.activities.activity.reindex(self.patterns.conditions)
        return table.set_axis(self.patterns.names, axis=1)

    def gene_table(self) -> pd.DataFrame:
        """A row for each gene of each pattern, the strongest first within a pattern.

        Returns
        -------
        DataFrame
            The columns are `pattern` (its number), `gene`, `sign`, `weight` (signed),
            `correlation` (with the activity) and, if the data had any, `symbol`. Genes of equal
            weight are ordered by how closely they follow the activity.
        """
        patterns, found = self.patterns, self.activities
        owners = np.repeat(np.arange(len(patterns)), patterns.n_genes)
        signs = np.where(np.signbit(found.weights), -1, 1)
        closeness = (signs * found.correlations).round(12)
        table = pd.DataFrame(
            {
                "pattern": owners,
                "gene": patterns.genes[patterns.gene_rows],
                "sign": signs,
                "weight": found.weights,
                "correlation": found.correlations,
            }
        )
        if self.symbols is not None:
            symbols = self.symbols.reindex(table["gene"])
            table["symbol"] = symbols.to_numpy()
        order = np.lexsort((-closeness, -np.abs(found.weights), owners))
        return table.take(order).reset_index(drop=True)

    def first(self, count: int) -> Self:
        """The same result with only its first `count` patterns.

        Parameters
        ----------
        count : int
            The most patterns to keep.

        Returns
        -------
        Result
            Its tables and graphs are unchanged.
        """
        if count >= len(self.patterns):
            return self
        return replace(self, patterns=self.patterns[:count])

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the result to a folder, from which `biquarry.load` reads it.

        Parameters
        ----------
        folder : path
            It is made if it does not exist.
        overwrite : bool
            Whether to replace an earlier, different result.
        """
        upward.methods().save(self, Path(folder), overwrite=overwrite)

    def memberships(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Genes x patterns and conditions x patterns, as Boolean tables indexed by id."""
        rows, columns = self.patterns.to_masks()
        return (
            pd.DataFrame(rows.T, self.patterns.genes, self.patterns.names),
            pd.DataFrame(columns.T, self.patterns.conditions, self.patterns.names),
        )

    def to_anndata(self, adata: Any, key: str = "biquarry") -> None:
        """Write the result into an AnnData, matching its genes and cells by id.

        Parameters
        ----------
        adata : AnnData
            It gets the memberships in `varm[key]` and `obsm[key]`, the signed weights in
            `varm[key + "_weights"]`, the activity in `obsm[key + "_activity"]`, and the scores
            and the provenance in `uns[key]`.
        key : str
            The name to store them under.
        """
        upward.methods().annotate(adata, self, key)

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
        return first.to_frame(genes=False).assign(
            genes=[examples(pattern.genes, 3) for pattern in first]
        )
