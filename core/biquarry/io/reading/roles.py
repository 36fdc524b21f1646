"""Guessing which columns of a file hold the ids, the annotations and the measurements."""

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
# A sample could also have one of these names, so the name alone does not decide.
_POSITION = re.compile(r"(gene|tx|cds|chrom)? ?(start|end|stop|pos|position)( position| bp)?")
_TEST_STATISTIC = re.compile(r"t|b|f|lr|z|stat")
_ROW_AGGREGATE = re.compile(r"(row )?(total|sum|mean|average|median|sd|stdev|variance)")
_SAMPLE_ATTRIBUTE = re.compile(
    r"samples?|label|class|target|group|batch|age|sex|time|replicate|.* id"
)
ROWS_INSPECTED = 300  # The rows, or distinct texts, by which a column is judged.


class ColumnSummary(NamedTuple):
    """Whether a column is empty, text or whole numbers, and its median absolute value."""

    empty: bool
    text: bool
    whole: bool
    magnitude: float


class Roles(NamedTuple):
    """The positions of a table's columns, by their role."""

    ids: int
    annotations: list[int]
    measured: list[int]
    empty: list[int]


def normalised_name(name: str) -> str:
    """A name in lower case, with one space for each run of punctuation."""
    return re.sub(r"[\W_]+", " ", name).strip().lower()


def is_id_name(name: str) -> bool:
    """Whether a column of this name usually holds ids."""
    return bool(_ID.fullmatch(normalised_name(name)))


@lru_cache(maxsize=2**16)
def is_annotation_name(name: str) -> bool:
    """Whether a column of this name usually describes the genes, and is not a sample."""
    could_be_a_sample = normalised_name(name) in ("", "x", "sample", "samples")
    return (is_id_name(name) and not could_be_a_sample) or bool(
        _ANNOTATION.fullmatch(normalised_name(name))
    )


def position_of(name: str, header: Sequence[str]) -> int:
    """The column that an option names."""
    for names, wanted in ((list(header), name), ([h.lower() for h in header], name.lower())):
        if wanted in names:
            return names.index(wanted)
    raise InputError(f"There is no column {name!r}. {suggestion(name, filter(None, header))}")


def column_summaries(table: Table) -> list[ColumnSummary]:
    return [_summary(column, table.n_sample_rows) for column in table.columns]


def id_column(table: Table, summaries: Sequence[ColumnSummary], options: ReadOptions) -> int:
    """The first column, unless it numbers the rows or holds measurements."""
    if options.id_column is not None:
        return position_of(options.id_column, table.header)
    if table.id_position is not None:
        return table.id_position
    used = [position for position, summary in enumerate(summaries) if not summary.empty]
    if not used:
        raise InputError("The table has no rows below its header.")
    first, second = used[0], used[min(1, len(used) - 1)]
    name = table.header[first]
    texts = [position for position in used if summaries[position].text]
    if summaries[first].text:
        return first
    entries = table.text(first)
    is_consecutive = entries in ([str(n + start) for n in range(len(entries))] for start in (0, 1))
    may_be_row_numbers = summaries[first].whole and normalised_name(name) in (
        "",
        "x",
        "index",
        "no",
        "unnamed 0",
    )
    # Row numbers are not consecutive after filtering or sorting, so also look for ids beside them.
    if may_be_row_numbers and (
        (is_consecutive and second in texts) or _holds_ids(table.header[second], table.text(second))
    ):
        # A DataFrame's numeric column gives the ids only if an option names it.
        return first if table.column_types and table.column_types[second] != "text" else second
    named = [position for position in texts if is_id_name(table.header[position])]
    if is_id_name(name) or (
        summaries[first].whole and not named and len(set(entries)) > 0.9 * len(entries)
    ):
        return first
    if named or texts:
        return min(
            named or texts, key=lambda i: normalised_name(table.header[i]) not in ("gene", "id")
        )
    raise InputError(
        f"The first column, {name!r}, holds values such as {examples(entries, 2)}, and no column "
        "holds ids. Add one, or name it with --id-column."
    )


def assign_roles(
    table: Table,
    summaries: Sequence[ColumnSummary],
    ids: int,
    options: ReadOptions,
    samples_in_rows: bool,
    sample_ids: Collection[str],
) -> Roles:
    """Split the columns. Options decide first, then the format, the sample sheet and a guess."""
    header = table.header
    others = [position for position in range(len(header)) if position != ids]
    empty = {i for i in others if summaries[i].empty and not (samples_in_rows and header[i])}
    others = [position for position in others if position not in empty]
    if table.n_leading is not None:
        annotations = {position for position in others if position < table.n_leading}
    elif samples_in_rows:  # The columns are genes, even those with names such as MAX.
        annotations = {
            i
            for i in others
            if summaries[i].text or _SAMPLE_ATTRIBUTE.fullmatch(normalised_name(header[i]))
        }
    else:
        guessed = _gene_annotations(table, summaries, others)
        annotations = {i for i in guessed if header[i] not in sample_ids}
    annotations |= {i for i in others if i < ids and not header[i]}  # These are row numbers.
    annotations -= {position_of(name, header) for name in options.measurements}
    annotations |= {position_of(name, header) for name in options.annotations}
    if samples_in_rows:
        annotations -= {position_of(name, header) for name in options.categorical}
        annotations |= {i for i in others if header[i] == options.label}
    measured = [position for position in others if position not in annotations]
    return Roles(ids, sorted(annotations - empty - {ids}), measured, sorted(empty))


def _holds_ids(name: str, entries: Sequence[str]) -> bool:
    if normalised_name(name) in ("sample", "samples"):  # It may instead hold one sample's values.
        given = [entry for entry in entries if entry and entry not in MISSING]
        return all(map(str.isdecimal, given)) and len(set(given)) == len(given) > 0
    return is_id_name(name) and is_annotation_name(name) and all(entries)


def _gene_annotations(
    table: Table, summaries: Sequence[ColumnSummary], columns: Sequence[int]
) -> set[int]:
    """The columns whose names or values show that they describe the genes."""
    names = {position: normalised_name(table.header[position]) for position in columns}
    has_statistics = any(map(_STATISTIC.fullmatch, names.values()))
    found = {
        i
        for i, name in names.items()
        if summaries[i].text
        or is_annotation_name(table.header[i])
        or (summaries[i].whole and _POSITION.fullmatch(name))
        or (has_statistics and _TEST_STATISTIC.fullmatch(name))
    }
    rest = [position for position in columns if position not in found]
    while len(rest) > 3 and _ROW_AGGREGATE.fullmatch(names[rest[-1]]):
        found.add(rest.pop())
    fractions = {position for position in rest if not summaries[position].whole}
    if 2 * len(fractions) > len(rest):  # Among fractions, far larger integers are ids or lengths.
        too_large = 50 * max(1, *(summaries[position].magnitude for position in fractions))
        return found | {
            i for i in rest if summaries[i].whole and summaries[i].magnitude > too_large
        }
    among_counts = 5 * len(fractions) <= len(rest) and len(table.columns[0]) >= ROWS_INSPECTED
    return found | fractions if among_counts else found


def _summary(column: pa.Array, skip: int) -> ColumnSummary:
    if column.type != pa.string():
        values = column.slice(skip, ROWS_INSPECTED).to_numpy(zero_copy_only=False)
        values = values[values == values]
        if not len(values):
            values = column.slice(skip).drop_null().to_numpy(zero_copy_only=False)
        whole = not (values != np.rint(values)).any()
        return ColumnSummary(not len(values), False, whole, _median(np.abs(values)))
    # Only distinct entries are counted, so that one frequent word does not outvote the numbers.
    distinct = column.slice(skip).unique()[:ROWS_INSPECTED].to_pylist()
    entries = [entry for entry in distinct if entry and entry not in MISSING]
    numeric = [entry for entry in entries if NUMBER_LIKE.fullmatch(entry)]
    wholes = [float(entry) for entry in numeric if entry.isdecimal() and PLAIN.fullmatch(entry)]
    text = len(numeric) < 0.25 * len(entries)
    return ColumnSummary(
        not entries, text, not text and len(wholes) == len(numeric), _median(np.array(wholes))
    )


def _median(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
