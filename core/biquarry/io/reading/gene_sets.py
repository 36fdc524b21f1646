"""Named sets of genes: GMT files, long tables, and GAF annotations."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from itertools import islice, zip_longest
from os import PathLike
from pathlib import Path

import pyarrow as pa

from biquarry.io.reading.column_names import is_id_name, name_pattern
from biquarry.io.reading.duplicates import numbered
from biquarry.io.reading.files import reader_for
from biquarry.io.reading.long_tables import names_terms, read_long_table
from biquarry.io.reading.ontology import read_gaf
from biquarry.io.reading.text import open_text, reading
from biquarry.model.errors import InputError
from biquarry.plugin.interfaces import plain_name
from biquarry.plugin.options import ReadOptions

_GAF_TIMES = 5  # A GAF file is read line by line, and most of each line is dropped.
_LINES_INSPECTED = 100
_NO_GENE = re.compile(r"\s|^-?\d*\.\d|^[-\d.]+e-\d|GO:\d|^-$")  # words, fractions and terms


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
    max_megabytes: float = 200,
) -> DescribedSets:
    r"""Read gene sets from a GMT file, a long table of gene and term, or a GAF file.

    Parameters
    ----------
    path : str or path
        The file.
    ontology : str or path, optional
        The OBO file, which a GAF file needs.
    aspect : {"P", "F", "C"}, default "P"
        For a GAF file: biological process, molecular function or cellular component.
    term_column : str, optional
        For a long table, the column that names the sets, if its name does not tell.
    ids : collection of str, optional
        The data's gene ids. They tell which fields are genes. In a GAF file, a gene goes by one of
        its names that is among them, and otherwise by its symbol.
    max_megabytes : float
        The most that the file may hold, unpacked. A GAF file may hold five times as much.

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
        is_gaf = bool(re.search(r"\.gaf(\.|$)|^gene_association", plain_name(path)))
        _check_size(path, max_megabytes * (_GAF_TIMES if is_gaf else 1))
        if is_gaf:
            if ontology is None:
                raise InputError("A GAF file needs its OBO file, as the parameter ontology.")
            with reading(Path(ontology)):
                _check_size(Path(ontology), max_megabytes)
            sets = DescribedSets(*read_gaf(path, Path(ontology), aspect, ids))
        elif term_column is None and (layout := _layout(path, {*ids})):
            lines = _fields(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size)
            sets = _sets_of_lines(lines, ids, layout == "gmx")
        else:
            sets = DescribedSets(read_long_table(path, term_column, ids))
        if not any(sets.values()):
            raise InputError(
                "It has no gene sets. Each line of a GMT file has a name, a description and the "
                "genes, with tabs between them."
            )
        return sets


def _check_size(path: Path, most: float) -> None:
    """Refuse a large file before it is held in memory. A compressed one counts as unpacked."""
    size = path.stat().st_size
    if plain_name(path) != path.name.lower():
        with pa.input_stream(path) as stream:
            size = 0
            while size <= 1e6 * most and (block := stream.read(2**22)):
                size += len(block)
    if size > 1e6 * most:
        raise InputError(
            f"It holds over {most:,g} MB, which is the limit for gene sets. The parameter "
            "max_megabytes raises it."
        )


def _layout(path: Path, ids: set[str]) -> str | None:
    """Whether a file is gmt or gmx, by its name or its lines. For a long table, it is None."""
    if named := re.search(r"\.(gm[tx])(\.|$)", plain_name(path)):
        return named[1]
    if not reader_for(path, ReadOptions()).is_fallback:  # such as a workbook
        return None
    with open_text(path) as text:
        lines = [line.rstrip().split("\t") for line in islice(text, _LINES_INSPECTED)]
    lines = [line for line in lines if len(line) > 2]
    if not lines or any(map(is_id_name, filter(None, lines[0]))) or names_terms(lines[0]):
        return None
    names, members = [line[0] for line in lines], [f for line in lines for f in line[2:] if f]
    is_table = len({*map(len, lines)}) == 1 and len(lines[0]) == 3
    below = [field for line in lines[1:] for field in line[2:] if field]
    if is_table or 2 * len({*names}) <= len(names) or _share(below, _NO_GENE.search) > 0.05:
        return None
    of_names, of_members = (_share(fields, ids.__contains__) for fields in (names, members))
    if of_names > 0.5 and of_members < of_names / 2:
        return None
    # Sets in columns have genes in every field but those of the first line or two.
    seconds = [line[1] for line in lines[2:]]
    is_gmx = ids.isdisjoint(lines[0]) and min(of_names, _share(seconds, ids.__contains__)) > 0.5
    return "gmx" if is_gmx else "gmt"


def _share(fields: list[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(field)) for field in fields) / max(len(fields), 1)


@lru_cache(maxsize=4)
def _fields(path: Path, *cache_key: int) -> list[list[str]]:
    """The lines of a GMT file. `cache_key` is its time and size, so a changed one is read again."""
    with open_text(path) as text:
        lines = [line.split("\t") for line in text if "\t" in line.strip()]
    # A spreadsheet pads and quotes the entries, and Enrichr gives each gene a weight.
    cleaned = {entry: entry.strip().strip('"') for entry in set().union(*lines)}
    genes = {
        entry: re.sub(r",\d*\.\d+$", "", text) if "," in text else text
        for entry, text in cleaned.items()
    }
    return [[*map(cleaned.__getitem__, f[:2]), *map(genes.__getitem__, f[2:])] for f in lines]


def _sets_of_lines(lines: list[list[str]], ids: Collection[str], is_gmx: bool) -> DescribedSets:
    if is_gmx:
        lines = [[*column] for column in zip_longest(*lines, fillvalue="") if column[0]]
    names = numbered(line[0] for line in lines)
    first = 1 if _lack_descriptions(lines, {*ids}) else 2
    return DescribedSets(
        {name: filter(None, line[first:]) for name, line in zip(names, lines, strict=True)},
        {name: "".join(line[1:first]) for name, line in zip(names, lines, strict=True)},
    )


def _lack_descriptions(lines: list[list[str]], ids: set[str]) -> bool:
    """Whether most second fields are genes: known ones, or ids of the same form as the others."""
    some = lines[:: len(lines) // _LINES_INSPECTED + 1]
    # A description may repeat a part of the name, such as the regulator, or give the size.
    seconds = [
        second
        for name, second, *genes in (line for line in some if len(line) > 1)
        if second.lower() not in f"{name.lower()} na" and second != str(len(genes))
        if second and " " not in second and second not in genes
    ]
    are_small_numbers = all(second.isdecimal() and len(second) < 4 for second in seconds)
    if 2 * len(seconds) <= len(some) or are_small_numbers:
        return False
    members = {gene for line in lines for gene in line[2:]}
    forms = {name_pattern(gene) for line in some for gene in line[2:12] if re.search(r"\d", gene)}
    are_genes = (s in ids or s in members or name_pattern(s) in forms for s in seconds)
    return 2 * sum(are_genes) > len(some)
