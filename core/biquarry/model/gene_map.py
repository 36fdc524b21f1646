"""The ids by which outside resources, such as gene sets, know the rows of a matrix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry.model.arrays import Ints, Mask

GeneIdColumn = Annotated[
    str | None, Field(description="The column of the gene table whose ids are to be matched.")
]
"""The type of the parameter `gene_id`, which a plugin passes to `Dataset.gene_map`."""

_SEPARATORS = r"\s*(?:///|[;|])\s*"  # of Affymetrix's, MaxQuant's and NCBI's tables
# Only accessions have versions. In a name such as Y74C9A.2 the number is part of the id.
_VERSION = r"^(ENS[A-Z]*\d+|[NX][MRP]_\d+)\.\d+(_\d+)?$"
_SYMBOL = re.compile(r"gene|(gene[ _.]?)?(symbol|name)s?|(?-i:IDENTIFIER)", re.IGNORECASE)  # GEO
# Other columns, such as lengths, could match Entrez's numbers by chance.
_ID_COLUMN = re.compile(
    r"symbol|name|identifier|entrez|ensembl|uniprot|locus|orf|(gene|id)s?$", re.IGNORECASE
)
_CLEARLY_MORE = 1.5  # times as many rows, for another column to be used than the ids themselves


@dataclass(frozen=True, eq=False)
class GeneMap:
    """Pairs of a row and an id. Several probes may share an id, and a probe may have several.

    Parameters
    ----------
    rows : ndarray of int
        The rows' positions, in rising order. A row without an id does not appear.
    ids : pandas.Index
        The id of each pair.
    n_rows : int
        The number of rows in the matrix.
    how : tuple of str
        What was done to make the ids match, in phrases.

    Examples
    --------
    >>> table = pd.DataFrame({"symbol": ["A", "A /// B", None]}, ["p1", "p2", "p3"])
    >>> data = bq.Dataset(np.eye(3), table.index, list("xyz"), gene_info=table)
    >>> symbols = data.gene_map("symbol")
    >>> symbols.rows.tolist(), symbols.ids.tolist()
    ([0, 1, 1], ['A', 'A', 'B'])
    >>> symbols.rows_in(["B"])
    array([False,  True, False])
    """

    LEAST_SHARED: ClassVar[float] = 0.05
    """With no larger a share of the genes in common, two lists have different kinds of id."""

    rows: Ints
    ids: pd.Index
    n_rows: int
    how: tuple[str, ...] = ()

    @classmethod
    def of_lists(cls, column: pd.Series) -> Self:
        """Make the map from a column of a gene table.

        Parameters
        ----------
        column : Series
            The ids of each row of the matrix, separated by `///`, `;` or `|`.

        Returns
        -------
        GeneMap
        """
        text = column.reset_index(drop=True).convert_dtypes().astype("string").dropna()
        ids = text.str.split(_SEPARATORS, regex=True).explode()
        ids = ids[ids != ""]
        return cls(ids.index.to_numpy(np.int64), pd.Index(ids, dtype=object), len(column))

    def rows_in(self, ids: Iterable[str]) -> Mask:
        """Which rows have one of these ids.

        Parameters
        ----------
        ids : iterable of str
            Such as the members of a gene set. Unknown ids are ignored.

        Returns
        -------
        ndarray of bool, of shape (n_rows,)
        """
        return np.bincount(self.rows[self.ids.isin(list(ids))], minlength=self.n_rows) > 0

    def matched(self, known: Iterable[str]) -> Self:
        """The same map with its ids spelt as a resource has them, where that is unambiguous.

        An unknown id is split at `///`, `;` or `|`, and loses an Ensembl or RefSeq version. Case
        is ignored only if that doubles the matches, since some organisms tell genes apart by it.

        Parameters
        ----------
        known : iterable of str
            The resource's ids.

        Returns
        -------
        GeneMap
            Ids that do not match are kept.

        Examples
        --------
        >>> genes = bq.GeneMap(np.arange(2), pd.Index(["ENSG01.5", "TP53|7157"]), 2)
        >>> found = genes.matched(["ENSG01", "7157"])
        >>> found.ids.tolist(), found.how
        (['ENSG01', 'TP53', '7157'], ('by the parts of ids', 'without versions'))
        """
        known = pd.Index(list(known), dtype=object).unique()
        found = self
        if (is_list := ~self.ids.isin(known) & self.ids.str.contains("///|[;|]")).any():
            cells = pd.Series(self.ids, self.rows)
            parts = cells.mask(is_list, cells.str.split(_SEPARATORS, regex=True)).explode()
            how = (*self.how, "by the parts of ids")
            found = replace(self, rows=parts.index.to_numpy(), ids=pd.Index(parts), how=how)
        found = found._respelt(known, "without versions")._respelt(known, "in any case")
        return found if found.ids.isin(known).sum() > self.ids.isin(known).sum() else self

    def _respelt(self, known: pd.Index, way: str) -> Self:
        is_known, by_case = self.ids.isin(known), way == "in any case"
        if is_known.all() or not len(known) or (by_case and is_known.mean() > 0.5):
            return self
        own, keys = (
            ids.str.upper() if by_case else ids.str.replace(_VERSION, r"\1", regex=True)
            for ids in (self.ids, known)
        )
        spelt = pd.Series(known, keys)[~keys.duplicated(keep=False)].reindex(own)
        is_new = ~is_known & spelt.notna().to_numpy()
        if by_case:
            is_new &= self.ids.to_series().groupby(own).transform("nunique").to_numpy() == 1
        if is_new.sum() <= by_case * is_known.sum():
            return self
        return replace(self, ids=self.ids.where(~is_new, spelt.to_numpy()), how=(*self.how, way))

    def notes(self, resource: str) -> list[str]:
        """A sentence on what was done to make the ids match, if anything was.

        Parameters
        ----------
        resource : str
            What they were matched to, such as "gene sets".

        Returns
        -------
        list of str
        """
        return [f"Genes were matched to the {resource} {' and '.join(self.how)}."] * bool(self.how)


def best_map(own: GeneMap, gene_info: pd.DataFrame, known: pd.Index) -> GeneMap:
    """The rows' own ids as `known` has them, or a column of ids that matches clearly more rows."""
    best = own.matched(known)
    most = _CLEARLY_MORE * int(best.rows_in(known).sum())
    for name in filter(_ID_COLUMN.search, gene_info.columns.astype(str)):
        if most < min(own.n_rows, _CLEARLY_MORE * len(known)) and name in gene_info:
            other = replace(GeneMap.of_lists(gene_info[name]), how=(f"by the column {name!r}",))
            if (count := (other := other.matched(known)).rows_in(known).sum()) > most:
                best, most = other, int(count)
    # A row with an old symbol has got today's from the gene table.
    if (symbols := symbols_of(gene_info)) is not None and not best.how:
        others = GeneMap.of_lists(symbols.mask(best.rows_in(known)))
        if (is_new := others.ids.isin(known)).any():
            rows, ids = (
                np.append(best.rows, others.rows[is_new]),
                best.ids.append(others.ids[is_new]),
            )
            order, how = np.argsort(rows, kind="stable"), f"by symbol for {is_new.sum():,} rows"
            return GeneMap(rows[order], ids[order], own.n_rows, (how,))
    return best


def symbols_of(gene_info: pd.DataFrame) -> pd.Series | None:
    """The gene table's column of symbols or, failing that, of names."""
    for column in sorted(gene_info, key=lambda name: "symbol" not in str(name).lower()):
        if _SYMBOL.fullmatch(str(column)):
            return gene_info[column].astype("string").rename("symbol")
    return None
