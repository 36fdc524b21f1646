"""Finding the column that holds the ids, and telling whether they are those of samples."""

import re
from collections.abc import Sequence

import pyarrow as pa

from biquarry.io.reading.column_names import (
    CHROMOSOME,
    is_annotation_name,
    is_id_name,
    normalised_name,
    position_of,
)
from biquarry.io.reading.column_values import ROWS_INSPECTED, ColumnSummary
from biquarry.io.reading.numbers import MISSING
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Table
from biquarry.plugin.options import ReadOptions

_ROW_NUMBERS = ("", "x", "index", "no", "nr", "row", "unnamed 0")
_SAMPLE_HEADING = re.compile(
    r"(sample|patient|subject|donor|cell|specimen|library|run|array|model|mouse|animal|individual"
    r"|participant|cell ?line)s? ?(id|name|barcode)?s?|barcodes?|geo accession"
)
_SAMPLE_ID = re.compile(r"(GSM|[SED]R[RXS]|SAM[NED]A?)\d{4}|TCGA[-.]\w\w[-.]|GTEX[-.]|[ACGT]{14}")
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{11}|[NX][MR]_\d{6}|\w+_at$|ILMN_\d|FBgn\d{7}|AT\dG\d{5}")


def id_column(table: Table, summaries: Sequence[ColumnSummary], options: ReadOptions) -> int:
    """The first column, unless it numbers the rows, holds measurements or gives their place."""
    if options.id_column is not None:
        return position_of(options.id_column, table.header)
    used = [position for position, summary in enumerate(summaries) if not summary.empty]
    texts = [position for position in used if summaries[position].text]
    named = [position for position in texts if is_id_name(table.header[position])]
    if table.id_position is not None:
        is_number = not table.column_types and _numbers_the_rows(table, table.id_position, named)
        return named[0] if is_number else table.id_position
    if not used:
        raise InputError("The table has no rows below its header.")
    first, second = used[0], used[min(1, len(used) - 1)]
    name = table.header[first]
    if CHROMOSOME.fullmatch(normalised_name(name)) or (
        first in texts and not is_id_name(name) and not _is_mostly_distinct(table, first)
    ):
        distinct = (i for i in [*named, *texts] if i != first and _is_mostly_distinct(table, i))
        if (better := next(distinct, None)) is not None:
            return better
        if CHROMOSOME.fullmatch(normalised_name(name)):
            raise _no_ids(name, table.text(first))
    if summaries[first].text:
        return first
    if _numbers_the_rows(table, first, named):
        return named[0]
    entries = table.text(first)
    # Row numbers are not consecutive after filtering or sorting, so also look for ids beside them.
    if may_be_row_numbers(table, summaries, first) and (
        (_are_consecutive(entries) and second in texts)
        or _holds_ids(table.header[second], table.text(second))
    ):
        # A DataFrame's numeric column gives the ids only if an option names it.
        return first if table.column_types and table.column_types[second] != "text" else second
    if is_id_name(name) or (
        summaries[first].whole and not named and len(set(entries)) > 0.9 * len(entries)
    ):
        return first
    if named or texts:
        return min(
            named or texts, key=lambda i: normalised_name(table.header[i]) not in ("gene", "id")
        )
    raise _no_ids(name, entries)


def may_be_row_numbers(table: Table, summaries: Sequence[ColumnSummary], position: int) -> bool:
    return summaries[position].whole and normalised_name(table.header[position]) in _ROW_NUMBERS


def counts_the_rows(table: Table, position: int) -> bool:
    """Whether a column goes 1, 2, 3 for so long that no sample would."""
    start = table.columns[position][:ROWS_INSPECTED].cast(pa.string()).to_pylist()
    return len(start) > 10 and _are_consecutive([entry or "" for entry in start])


def refuse_samples_in_rows(heading: str, ids: Sequence[str], header: Sequence[str]) -> None:
    """Refuse a table whose rows seem to be samples, with the options that settle it."""

    def are_mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
        some = names[:ROWS_INSPECTED]
        return 2 * sum(bool(pattern.match(name)) for name in some) > len(some)

    # A tall table may have such a heading for the row of its samples' names.
    is_headed = _SAMPLE_HEADING.fullmatch(normalised_name(heading)) and len(header) > len(ids)
    is_guides = len(ids) > len(header) and not ids[0].strip("ACGT")  # sequences may name genes too
    if are_mostly(_GENE_ID, ids):
        return
    if is_headed or (are_mostly(_SAMPLE_ID, ids) and not is_guides) or are_mostly(_GENE_ID, header):
        raise InputError(
            f"Its rows, such as {examples(ids, 2)}, seem to be samples, and its columns, such as "
            f"{examples(header, 2)}, genes. If so, give --samples-in-rows. If the rows are genes, "
            f"give --id-column {heading!r}."
        )


def _no_ids(name: str, entries: Sequence[str]) -> InputError:
    return InputError(
        f"The first column, {name!r}, holds values such as {examples(entries, 2)}, and no column "
        "holds ids. Add one, or name it with --id-column."
    )


def _numbers_the_rows(table: Table, position: int, named: Sequence[int]) -> bool:
    """Whether a column called `id` only counts the rows, before a full column of real ids."""
    if table.header[position].lower() != "id" or not named or position in named:
        return False
    numbers, ids = (table.text(i)[table.n_sample_rows :] for i in (position, named[0]))
    return _are_consecutive(numbers) and all(ids) and len(set(ids)) > 0.9 * len(ids)


def _are_consecutive(entries: Sequence[str]) -> bool:
    numbers = [entry.removesuffix(".0") for entry in entries]
    return numbers in ([str(n + start) for n in range(len(numbers))] for start in (0, 1))


def _is_mostly_distinct(table: Table, position: int) -> bool:
    return 2 * len(table.columns[position].unique()) > len(table.columns[position])


def _holds_ids(name: str, entries: Sequence[str]) -> bool:
    if normalised_name(name) in ("sample", "samples"):  # It may instead hold one sample's values.
        given = [entry for entry in entries if entry and entry not in MISSING]
        return all(map(str.isdecimal, given)) and len(set(given)) == len(given) > 0
    return is_id_name(name) and is_annotation_name(name) and all(entries)
