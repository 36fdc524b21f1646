"""Joining a gene table by whichever of its columns fits the matrix's ids."""

import re

import numpy as np
import pandas as pd

from biquarry.io.reading.sheets import join
from biquarry.model.dataset import ID_IN_FILE
from biquarry.model.gene_map import GeneMap

_ALIASES = re.compile("alias|synonym|prev", re.IGNORECASE)
_TRIED = 1000  # ids, by which the column is chosen
_KEY = "id in the matrix"


def join_genes(info: pd.DataFrame, table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """As `join`, but ids may be spelt otherwise, and an old symbol may be among the aliases."""
    ids = pd.Index(info.get(ID_IN_FILE, info.index), dtype=object).unique()
    aliases = [*filter(_ALIASES.search, table.columns)]
    columns = {str(name): column for name, column in table.drop(columns=aliases).items()}
    if not columns or any(ids.isin(column).all() for column in columns.values()):
        return join(info, table, "gene")
    tried = ids[:: len(ids) // _TRIED + 1]
    key = max(columns, key=lambda name: len(table_rows(tried, columns[name])[0]))
    rows, how = table_rows(ids, columns[key])
    if aliases and "symbol" in key.lower():
        cells = pd.Series([*map("|".join, table[aliases].to_numpy())])
        more, _ = table_rows(ids.difference(rows.index), cells, is_alias=True)
        more = more[~more.isin(rows) & ~more.duplicated(keep=False)]
        rows = pd.concat([rows, more])
        how += (f"by an alias for {len(more):,}",) * bool(len(more))
    is_plain = not aliases and len(rows) == ids.isin(columns[key]).sum()
    if is_plain or 2 * len(rows) < min(len(ids), len(table)):
        return join(info, table, "gene")
    joined, notes = join(
        info, table.iloc[rows.to_numpy()].assign(**{_KEY: rows.index}), "gene", _KEY
    )
    way = " and ".join([f"by its column {key!r}", *how])
    return joined, [f"Genes were matched to the gene table {way}.", *notes]


def table_rows(
    ids: pd.Index, column: pd.Series, is_alias: bool = False
) -> tuple[pd.Series, tuple[str, ...]]:
    """The first row of the table for each id that has one. An alias must have just one."""
    listed = GeneMap.of_lists(column)
    rows = pd.Series(listed.rows, listed.ids)
    rows = rows[~rows.index.duplicated(keep=False if is_alias else "first")]
    own = GeneMap(np.arange(len(ids)), ids, len(ids)).matched(rows.index)
    places = rows.index.get_indexer(own.ids)
    found = pd.Series(rows.to_numpy()[places[places >= 0]], ids[own.rows[places >= 0]])
    return found[~found.index.duplicated()], own.how
