"""Which column of a table holds the ids, which annotate, and which are measured."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from biquarry.io.reading.numbers import MISSING, NUMBER_LIKE, PLAIN
from biquarry.model.errors import InputError, examples, suggestion
from biquarry.model.table import Table
from biquarry.plugin.options import ReadOptions

# Names are compared in lower case, with one space for each run of punctuation.
_ID = re.compile(
    r"|(.* )?ids?|id ref|(gene|probe|probe ?set|feature|transcript|sample|tax|uniq) ?(id|name)?s?"
    r"|(gene |hgnc )?symbol|name|y?orf|entrez.*|ensembl.*|identifier|row names|index|unnamed 0|x"
    r"|spot|(gene|probe|feature|spot) (no|num|number)|transcript cluster"
)
_STATISTIC = re.compile(
    r"base ?mean.*|ave ?expr|log ?cpm|(log2? ?)?(fc|fold ?change)|lfcse|fdr|p ?adj"
    r"|(adj )?[pqs] ?val(ue)?"
)
_ANNOTATION = re.compile(
    r".*(entrez|ensembl|refseq|unigene|ncbi|symbol|description|biotype).*|locus( tag| link)?"
    r"|(gene|tx|transcript|exon|exonic|cds|feature|eff|effective)? ?(length|size)( bp| kb)?|width"
    r"|chr|chrom|chromosome( name)?|seqnames?|strand|gc (content|percent)|g(weight|order)"
    r"|(.* )?(detection|call)( p ?val(ue)?)?|" + _STATISTIC.pattern
)
# These are also names of samples, so each needs more evidence.
_POSITION = re.compile(r"(gene|tx|cds|chrom)? ?(start|end|stop|pos|position)( position| bp)?")
_TEST = re.compile(r"t|b|f|lr|z|stat")
_SUMMARY = re.compile(r"(row )?(total|sum|mean|average|median|sd|stdev|variance)")
_SAMPLE_ATTRIBUTE = re.compile(
    r"samples?|label|class|target|group|batch|age|sex|time|replicate|.* id"
)
ROWS_INSPECTED = 300  # The rows, or distinct texts, by which a column is judged.


class Kind(NamedTuple):
    """What a column's cells look like."""

    empty: bool
    text: bool
    whole: bool
    size: float


class Roles(NamedTuple):
    """Positions of columns. Empty ones have no role."""

    ids: int
    annotations: list[int]
    measured: list[int]
    empty: list[int]


def simple(name: str) -> str:
    """A column's name in the form that is compared."""
    return re.sub(r"[\W_]+", " ", name).strip().lower()


def is_id_name(name: str) -> bool:
    return bool(_ID.fullmatch(simple(name)))


@lru_cache(maxsize=2**16)
def is_annotation_name(name: str) -> bool:
    could_be_a_sample = simple(name) in ("", "x", "sample", "samples")
    return (is_id_name(name) and not could_be_a_sample) or bool(_ANNOTATION.fullmatch(simple(name)))


def position_of(name: str, header: Sequence[str]) -> int:
    """The column that an option names."""
    for names, wanted in ((list(header), name), ([h.lower() for h in header], name.lower())):
        if wanted in names:
            return names.index(wanted)
    raise InputError(f"There is no column {name!r}. {suggestion(name, filter(None, header))}")


def kinds_of(table: Table) -> list[Kind]:
    return [_kind(column, table.n_sample_rows) for column in table.columns]


def id_column(table: Table, kinds: Sequence[Kind], options: ReadOptions) -> int:
    """The first column, unless it numbers the rows or holds measurements."""
    if options.id_column is not None:
        return position_of(options.id_column, table.header)
    if table.id_position is not None:
        return table.id_position
    used = [position for position, kind in enumerate(kinds) if not kind.empty]
    if not used:
        raise InputError("The table has no rows below its header.")
    first, second = used[0], used[min(1, len(used) - 1)]
    name = table.header[first]
    texts = [position for position in used if kinds[position].text]
    if kinds[first].text:
        return first
    cells = table.text(first)
    counting = cells in ([str(n + start) for n in range(len(cells))] for start in (0, 1))
    may_number = kinds[first].whole and simple(name) in ("", "x", "index", "no", "unnamed 0")
    # Once a table is filtered or sorted, its row numbers no longer count.
    if may_number and (
        (counting and second in texts) or _holds_ids(table.header[second], table.text(second))
    ):
        # A DataFrame's numeric column gives the ids only if an option names it.
        return first if table.column_types and table.column_types[second] != "text" else second
    named = [position for position in texts if is_id_name(table.header[position])]
    if is_id_name(name) or (
        kinds[first].whole and not named and len(set(cells)) > 0.9 * len(cells)
    ):
        return first
    if named or texts:
        return min(named or texts, key=lambda i: simple(table.header[i]) not in ("gene", "id"))
    raise InputError(
        f"The first column, {name!r}, holds values such as {examples(cells, 2)}, and no column "
        "holds ids. Add one, or name it with --id-column."
    )


def assign_roles(
    table: Table,
    kinds: Sequence[Kind],
    ids: int,
    options: ReadOptions,
    genes_across: bool,
    sample_ids: Collection[str],
) -> Roles:
    """Split the columns. Options decide first, then the format, the sample sheet and a guess."""
    header = table.header
    others = [position for position in range(len(header)) if position != ids]
    empty = {i for i in others if kinds[i].empty and not (genes_across and header[i])}
    others = [position for position in others if position not in empty]
    if table.n_leading is not None:
        annotations = {position for position in others if position < table.n_leading}
    elif genes_across:  # a gene that is called MAX or LEN stays a gene
        annotations = {
            i for i in others if kinds[i].text or _SAMPLE_ATTRIBUTE.fullmatch(simple(header[i]))
        }
    else:
        guessed = _gene_annotations(table, kinds, others)
        annotations = {i for i in guessed if header[i] not in sample_ids}
    annotations |= {i for i in others if i < ids and not header[i]}  # row numbers
    annotations -= {position_of(name, header) for name in options.measurements}
    annotations |= {position_of(name, header) for name in options.annotations}
    if genes_across:
        annotations -= {position_of(name, header) for name in options.categorical}
        annotations |= {i for i in others if header[i] == options.label}
    measured = [position for position in others if position not in annotations]
    return Roles(ids, sorted(annotations - empty - {ids}), measured, sorted(empty))


def _holds_ids(name: str, cells: Sequence[str]) -> bool:
    if simple(name) in ("sample", "samples"):  # which could also be one sample's values
        given = [cell for cell in cells if cell and cell not in MISSING]
        return all(map(str.isdecimal, given)) and len(set(given)) == len(given) > 0
    return is_id_name(name) and is_annotation_name(name) and all(cells)


def _gene_annotations(table: Table, kinds: Sequence[Kind], columns: Sequence[int]) -> set[int]:
    """The columns that are no samples, by their names and by being unlike the rest."""
    names = {position: simple(table.header[position]) for position in columns}
    has_statistics = any(map(_STATISTIC.fullmatch, names.values()))
    found = {
        i
        for i, name in names.items()
        if kinds[i].text
        or is_annotation_name(table.header[i])
        or (kinds[i].whole and _POSITION.fullmatch(name))
        or (has_statistics and _TEST.fullmatch(name))
    }
    rest = [position for position in columns if position not in found]
    while len(rest) > 3 and _SUMMARY.fullmatch(names[rest[-1]]):
        found.add(rest.pop())
    fractions = {position for position in rest if not kinds[position].whole}
    if 2 * len(fractions) > len(rest):  # far larger whole numbers are ids or lengths
        too_large = 50 * max(1, *(kinds[position].size for position in fractions))
        return found | {i for i in rest if kinds[i].whole and kinds[i].size > too_large}
    among_counts = 5 * len(fractions) <= len(rest) and len(table.columns[0]) >= ROWS_INSPECTED
    return found | fractions if among_counts else found


def _kind(column: pa.Array, skip: int) -> Kind:
    if column.type != pa.string():
        values = column.slice(skip, ROWS_INSPECTED).to_numpy(zero_copy_only=False)
        values = values[values == values]
        if not len(values):
            values = column.slice(skip).drop_null().to_numpy(zero_copy_only=False)
        whole = not (values != np.rint(values)).any()
        return Kind(not len(values), False, whole, _typical(np.abs(values)))
    # Distinct cells, so that one word in many rows does not hide the numbers among them.
    distinct = column.slice(skip).unique()[:ROWS_INSPECTED].to_pylist()
    cells = [cell for cell in distinct if cell and cell not in MISSING]
    numeric = [cell for cell in cells if NUMBER_LIKE.fullmatch(cell)]
    wholes = [float(cell) for cell in numeric if cell.isdecimal() and PLAIN.fullmatch(cell)]
    text = len(numeric) < 0.25 * len(cells)
    return Kind(
        not cells, text, not text and len(wholes) == len(numeric), _typical(np.array(wholes))
    )


def _typical(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
