"""Which column of a table holds the ids, which annotate, and which are measured."""

import re
from collections.abc import Sequence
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
)
_ANNOTATION = re.compile(
    r".*(entrez|ensembl|refseq|unigene|symbol|description|biotype).*|locus.*|gi|g(weight|order)"
    r"|(.* )?(\w*length|len|width)( .*)?|chr|chrom|chromosome( name)?|seqnames?|strand"
    r"|gc( content| percent)?|(row )?(total|sum|mean|average|median|sd|variance)"
    r"|base ?mean|ave ?expr|log ?cpm|log2? ?(fc|fold ?change)|lfcse|stat|fdr|padj"
    r"|(adj )?[pq] ?val(ue)?|(.* )?(detection|call)( p ?val(ue)?)?"
)
_POSITION = re.compile(r"(gene |tx |chrom )?(start|end|stop|pos|position)( position| bp)?")
_SAMPLE_ATTRIBUTE = re.compile(r"label|class|target|group|batch|age|sex|time|replicate|.* id")
_LOOKED_AT = 300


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
    name, texts = table.header[first], [position for position in used if kinds[position].text]
    if kinds[first].text:
        return first
    cells = table.text(first)
    counting = cells in ([str(n + start) for n in range(len(cells))] for start in (0, 1))
    if counting and second in texts and simple(name) in ("", "x", "index", "no", "unnamed 0"):
        return second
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
    table: Table, kinds: Sequence[Kind], ids: int, options: ReadOptions, genes_across: bool
) -> Roles:
    """Split the columns. With the genes across, a gene that is called GC or MEAN stays a gene."""
    header = table.header
    forced = {position_of(name, header): False for name in options.measurements}
    forced |= {position_of(name, header): True for name in options.annotations}
    if genes_across:
        forced |= {position_of(name, header): False for name in options.categorical}
        forced |= {i: True for i, name in enumerate(header) if name == options.label}
    others = [position for position in range(len(header)) if position != ids]
    empty = [i for i in others if kinds[i].empty and not (genes_across and header[i])]
    others = [i for i in others if not (empty and i in empty)]
    fractional = [kinds[i].size for i in others if not (kinds[i].whole or kinds[i].text)]
    # Among fractions, a column of far larger whole numbers is an id or a length.
    too_large = 50 * max(max(fractional), 1) if 2 * len(fractional) > len(others) else np.inf

    def annotates(position: int) -> bool:
        name, kind = header[position], kinds[position]
        if table.n_leading is not None:
            return position < table.n_leading
        if not name and position < ids:  # row numbers
            return True
        if genes_across:
            return kind.text or bool(_SAMPLE_ATTRIBUTE.fullmatch(simple(name)))
        coordinate = kind.whole and (
            bool(_POSITION.fullmatch(simple(name))) or kind.size > too_large
        )
        return kind.text or coordinate or is_annotation_name(name)

    split = {i: forced[i] if i in forced else annotates(i) for i in others}
    return Roles(ids, [i for i in others if split[i]], [i for i in others if not split[i]], empty)


def _kind(column: pa.Array, skip: int) -> Kind:
    head = column.slice(skip, _LOOKED_AT)
    if column.type != pa.string():
        values = head.to_numpy(zero_copy_only=False)
        values = values[values == values]
        if not len(values):
            values = column.slice(skip).drop_null().to_numpy(zero_copy_only=False)
        whole = not (values != np.rint(values)).any()
        return Kind(not len(values), False, whole, _typical(np.abs(values)))
    cells = [cell for cell in head.to_pylist() if cell and cell not in MISSING]
    cells = cells or [
        cell for cell in column.slice(skip).unique().to_pylist() if cell and cell not in MISSING
    ]
    numeric = [cell for cell in cells if NUMBER_LIKE.fullmatch(cell)]
    wholes = [float(cell) for cell in numeric if cell.isdecimal() and PLAIN.fullmatch(cell)]
    text = len(numeric) < 0.25 * len(cells)
    return Kind(
        not cells, text, not text and len(wholes) == len(numeric), _typical(np.array(wholes))
    )


def _typical(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
