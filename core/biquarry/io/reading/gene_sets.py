"""Named sets of genes: GMT files, long tables, and GAF annotations."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path

from biquarry.io.reading.duplicates import numbered
from biquarry.io.reading.numbers import MISSING_TEXT
from biquarry.io.reading.ontology import read_gaf
from biquarry.io.reading.roles import is_id_name, normalised_name, position_of
from biquarry.io.reading.sheets import read_sheet
from biquarry.io.reading.text import open_text, reading
from biquarry.model.errors import InputError, examples
from biquarry.plugin.interfaces import plain_name

_TERM_NAMES = [
    "term",
    "gs name",
    "gene set",
    "set",
    "pathway",
    "family",
    "go id",
    "go",
    "attribute",
]


class DescribedSets(dict[str, tuple[str, ...]]):
    """Each set's genes by its name, with the sets' `descriptions` where the file has them."""

    def __init__(
        self, sets: Mapping[str, Iterable[str]], descriptions: Mapping[str, str] | None = None
    ) -> None:
        super().__init__({name: tuple(genes) for name, genes in sets.items()})
        self.descriptions = dict(descriptions or {})


def read_gene_sets(
    path: str | PathLike[str],
    *,
    ontology: str | PathLike[str] | None = None,
    aspect: str = "P",
    term_column: str | None = None,
    ids: Collection[str] = (),
) -> DescribedSets:
    r"""Read gene sets from a GMT file, a long table of gene and term, or a GAF file.

    Parameters
    ----------
    path : str or path
        The file. Its ending tells the format.
    ontology : str or path, optional
        The OBO file, which a GAF file needs.
    aspect : {"P", "F", "C"}, default "P"
        For a GAF file: biological process, molecular function or cellular component.
    term_column : str, optional
        For a long table, the column that names the sets, if its name does not tell.
    ids : collection of str, optional
        For a GAF file, the data's gene ids. A gene goes by whichever of its names are among them,
        and otherwise by its symbol.

    Returns
    -------
    dict of str to tuple of str
        Each set's genes by its name. The attribute `descriptions` has the sets' descriptions.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sets.gmt").write_text("repair\tDNA repair\tBRCA1\tRAD51\n")
    >>> sets = bq.read_gene_sets("sets.gmt")
    >>> sets, sets.descriptions
    ({'repair': ('BRCA1', 'RAD51')}, {'repair': 'DNA repair'})
    """
    path = Path(path)
    with reading(path):
        if plain_name(path).endswith(".gaf"):
            if ontology is None:
                raise InputError("A GAF file needs its OBO file, as the parameter ontology.")
            sets = DescribedSets(*read_gaf(path, Path(ontology), aspect, ids))
        elif _is_gmt(path):
            read = _read_gmt(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size)
            sets = DescribedSets(read, read.descriptions)
        else:
            sets = _read_long_table(path, term_column)
        if not any(sets.values()):
            raise InputError(
                "It has no gene sets. Each line of a GMT file has a name, a description and the "
                "genes, with tabs between them."
            )
        return sets


def _is_gmt(path: Path) -> bool:
    """Whether a file is GMT. A .txt file counts if its lines have unequal numbers of tabs."""
    if not plain_name(path).endswith(".txt"):
        return plain_name(path).endswith(".gmt")
    with open_text(path) as text:
        return len({line.count("\t") for line in islice(text, 100) if line.count("\t") > 1}) > 1


@lru_cache(maxsize=4)
def _read_gmt(path: Path, *cache_key: int) -> DescribedSets:
    """The sets of a GMT file. `cache_key` is its time and size, so a changed file is read again."""
    with open_text(path) as text:
        lines = [line.split("\t") for line in text.read().split("\n") if "\t" in line.strip()]
    # A spreadsheet pads and quotes the entries, and Enrichr gives each gene a weight.
    cleaned = {
        entry: re.sub(r",[\d.]+$", "", entry.strip().strip('"')) for entry in set().union(*lines)
    }
    names = numbered(fields[0].strip().strip('"') for fields in lines)
    return DescribedSets(
        {
            name: filter(None, map(cleaned.__getitem__, f[2:]))
            for name, f in zip(names, lines, strict=True)
        },
        {name: fields[1].strip().strip('"') for name, fields in zip(names, lines, strict=True)},
    )


def _read_long_table(path: Path, term_column: str | None) -> DescribedSets:
    table = read_sheet(path)
    header = list(table.columns)
    known = [name for wanted in _TERM_NAMES for name in header if normalised_name(name) == wanted]
    term = header[position_of(term_column, header)] if term_column else next(iter(known), None)
    others = [name for name in header if name != term]
    if not others or (term is None and len(header) != 2):
        raise InputError(
            f"It is unclear which of {examples(header, 10)} names the sets. A long table has a "
            "column of genes and one of terms, which the parameter term_column can name."
        )
    likely = [name for name in others if re.search("gene|symbol|orf", normalised_name(name))]
    gene = next(filter(is_id_name, [*likely, *others]), others[0])
    pairs = list(zip(table[gene], table[term or next(n for n in header if n != gene)], strict=True))
    if term is None and not is_id_name(gene):  # The table has no header.
        pairs.insert(0, (header[0], header[1]))
    sets: dict[str, dict[str, None]] = {}
    for member, name in pairs:
        if member and name not in MISSING_TEXT:
            sets.setdefault(name, {})[member] = None
    return DescribedSets(sets)
