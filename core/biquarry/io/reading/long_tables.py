"""Gene sets from a long table, which has a column of genes and one of terms."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from biquarry.io.reading.column_names import is_id_name, normalised_name, position_of
from biquarry.io.reading.numbers import MISSING_TEXT
from biquarry.io.reading.sheets import read_sheet
from biquarry.model.errors import InputError, examples
from biquarry.model.gene_map import GeneMap

_TERM_NAMES = (
    *("term", "gs name", "gene set", "set", "pathway", "family", "go id", "go", "attribute"),
    *("terms", "go term", "go terms", "go ids", "gos", "term id", "module"),
    *("module color", "modulecolor", "cluster", "go term accession"),
    *("source", "regulator", "tf"),  # of a network, whose targets are the genes
)
_ACCESSION = r"[A-Za-z]+(:[A-Za-z]*|_)?\d{4,}"  # such as GO:0006096, ko:K00844 and PF00069
_LISTS = 0.05  # of the entries have a separator if they are lists; few names do, such as ARG5,6


def names_terms(header: Sequence[str]) -> list[str]:
    """The columns whose names say that they hold terms, the likeliest first."""
    return [name for wanted in _TERM_NAMES for name in header if normalised_name(name) == wanted]


def read_long_table(
    path: Path, term_column: str | None, ids: Collection[str]
) -> dict[str, dict[str, None]]:
    """Each term's genes. An entry may list several terms, or several genes."""
    table = read_sheet(path)
    header = list(table.columns)
    named = [header[position_of(term_column, header)]] if term_column else names_terms(header)
    if len(header) < 2 or (not named and len(header) != 2):
        raise InputError(
            f"It is unclear which of {examples(header, 10)} names the sets. A long table has a "
            "column of genes and one of terms, which the parameter term_column can name."
        )
    others = [name for name in header if name not in named[:1]]
    likely = [n for n in others if re.search("gene|symbol|orf|target", normalised_name(n))]
    headed = [name for name in [*likely, *others] if is_id_name(name) or name.lower() == "target"]
    if not named and not headed:
        table = pd.concat([pd.DataFrame([header], columns=header), table])
    gene = headed[0] if headed else others[0] if named else _genes_of_two(table, ids)
    term = named[0] if named else next(name for name in header if name != gene)
    genes, terms = _split(table[gene], r"[,;]\s*"), _split(table[term], r"\s*(?:[;|]|///)\s*")
    sets: dict[str, dict[str, None]] = {}
    for members, names in zip(table[gene], table[term], strict=True):
        for name in (name for name in terms[names] if name not in MISSING_TEXT and name != "-"):
            sets.setdefault(name, {}).update(dict.fromkeys(filter(None, genes[members])))
    return {name: members for name, members in sets.items() if members}


def _genes_of_two(table: pd.DataFrame, ids: Collection[str]) -> str:
    """Of two columns without a header, the one with more of the data's ids, or far more entries."""
    first, second = (pd.Index(table[name].unique(), dtype=object) for name in table)
    own = GeneMap(np.arange(len(ids)), pd.Index(list(ids), dtype=object), len(ids))
    shared = [own.matched(side).rows_in(side).sum() if len(ids) else 0 for side in (first, second)]
    are_go = [side.str.contains("GO:").mean() > 0.5 for side in (first, second)]
    for of_first, of_second in (shared, are_go[::-1]):
        if of_first != of_second:
            return str(table.columns[int(of_second > of_first)])
    return str(table.columns[int(len(second) > 3 * len(first))])


def _split(column: pd.Series, separator: str) -> dict[str, list[str]]:
    """The parts of each distinct entry. Accessions may also have commas or spaces between them."""
    entries = pd.Index(column.unique(), dtype=object)
    are_lists = entries.str.contains(separator).mean() > _LISTS
    described = re.compile(rf"{_ACCESSION} ?[|;] ?[^|;]*")  # such as GO:0006915|apoptosis
    listed = re.compile(rf"{_ACCESSION}([\s,;|/]+{_ACCESSION})+[,;]?")
    return {
        entry: re.split(r"[\s,;|/]+" if listed.fullmatch(entry) else separator, entry)
        if (are_lists and not described.fullmatch(entry)) or listed.fullmatch(entry)
        else [entry]
        for entry in entries
    }
