"""Turning a Table of text and numbers into a numeric Matrix with its annotations."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from biquarry.io.reading.column_names import is_id_name, position_of
from biquarry.io.reading.column_values import ColumnSummary, column_summaries
from biquarry.io.reading.families import one_sample, refuse_one_sample
from biquarry.io.reading.frame_roles import roles_by_type
from biquarry.io.reading.id_column import id_column, refuse_samples_in_rows
from biquarry.io.reading.numbers import MISSING, MISSING_TEXT, PLAIN, parse_numbers
from biquarry.io.reading.roles import Roles, assign_roles
from biquarry.io.reading.rows import are_tallies, is_maxquant, rows_to_keep
from biquarry.model.arrays import Floats
from biquarry.model.errors import InputError, examples, suggestion
from biquarry.model.run import Run
from biquarry.model.table import Matrix, Table
from biquarry.plugin.options import ReadOptions

_ID_OF_DIGITS = re.compile(r"0\d|\d+[eE]\d|\d{16}")  # Ids such as 007 and 1e5 must stay text.
_CMAP_MISSING = "-666"  # The Connectivity Map writes this for missing metadata in GCT files.


def to_matrix(table: Table, options: ReadOptions, sample_ids: Collection[str] = ()) -> Matrix:
    """Split a table into ids, annotations and values, with the genes in rows.

    If the sample sheet's `sample_ids` match the table's rows, the table is transposed.
    """
    table = _with_pcl_layout(table)
    summaries = column_summaries(table)
    ids = id_column(table, summaries, options)
    names = table.text(ids)
    in_rows, in_header = (
        sum(name in sample_ids for name in axis) for axis in (names, table.header)
    )
    samples_in_rows = options.samples_in_rows or (
        in_header <= 1 < in_rows and 2 * in_rows >= len(names)
    )
    roles = assign_roles(table, summaries, ids, options, samples_in_rows, sample_ids)
    type_notes: list[str] = []
    if table.column_types:
        roles, type_notes = roles_by_type(table, summaries, roles, options, sample_ids)
    if samples_in_rows:
        is_tally = are_tallies(table.header)
        roles = roles._replace(
            annotations=sorted([*roles.annotations, *(i for i in roles.measured if is_tally[i])]),
            measured=[i for i in roles.measured if not is_tally[i]],
        )
    header = [table.header[position] for position in roles.measured]
    _check_header(table, roles, summaries)
    if not (samples_in_rows or in_header or options.columns or options.measurements):
        if not table.column_types:
            refuse_one_sample(header)
        if options.id_column is None:
            refuse_samples_in_rows(table.header[ids], names, header)
    measured = [_without(options.missing, table.columns[position]) for position in roles.measured]
    options.check_size(len(names), len(header))

    sample_rows = list(range(table.n_sample_rows))
    if not samples_in_rows:
        sample_rows += [i for i, name in enumerate(names) if name == options.label]
    headings = [*_row_headings(table), *names[table.n_sample_rows :]]
    column_info = pd.DataFrame(
        {headings[i] or names[i]: parse_annotation(_row(measured, i)) for i in sample_rows},
        range(len(header)),
    )
    if samples_in_rows:
        named = [position_of(name, table.header) for name in options.categorical]
        entries = {table.header[position]: table.text(position) for position in named}
    else:
        entries = {name: _row(measured, _find(name, names)) for name in options.categorical}
    categories = {name: sorted(set(found) - MISSING_TEXT) for name, found in entries.items()}
    text_rows = sample_rows + [names.index(name) for name in entries if not samples_in_rows]
    measured = _blanked(measured, text_rows, [header.index(n) for n in entries if samples_in_rows])

    def locate(row: int, column: int) -> str:
        return f"Row {names[row]!r}, column {header[column]!r}"

    values = _stacked(parse_numbers(measured, options.decimal, table.decimal_comma_likely, locate))
    codes = [float(word) for word in options.missing if PLAIN.fullmatch(word)]
    for code in codes + [0.0] * is_maxquant(table):
        values[values == code] = np.nan
    for name, found in entries.items():
        line = np.s_[:, header.index(name)] if samples_in_rows else np.s_[names.index(name)]
        values[line] = [
            np.nan if entry in MISSING_TEXT else categories[name].index(entry) for entry in found
        ]

    row_info = pd.DataFrame(
        {table.header[i] or f"column {i + 1}": _annotation(table, i) for i in roles.annotations},
        range(len(names)),
    )
    kept, notes = rows_to_keep(table, names, values, sample_rows)
    rows = row_info.set_axis(pd.Index([name or "unnamed" for name in names], dtype=str))[kept]
    values = values if kept.all() else values[kept]
    columns = column_info.set_axis(pd.Index(header, dtype=str))
    if table.sample_info is not None:
        columns = columns.join(table.sample_info)
    notes = [*table.notes, *_column_notes(table, roles), *type_notes, *notes]
    if not samples_in_rows:
        return Matrix(values, rows, columns, categories, notes)
    if not options.samples_in_rows:
        notes.append("The sample sheet's ids match the rows, so those are the samples.")
    return Matrix(np.ascontiguousarray(values.T), columns, rows, categories, notes)


def parse_annotation(entries: Sequence[str]) -> pd.Series:
    """An annotation column as numbers if that loses nothing, and otherwise as text."""
    entries = ["" if entry == _CMAP_MISSING else entry for entry in entries]
    distinct = set(entries) - MISSING
    if distinct and all(
        PLAIN.fullmatch(entry) and not _ID_OF_DIGITS.match(entry) for entry in distinct
    ):
        numbers = pd.Series(
            [None if entry in MISSING else entry for entry in entries], dtype=object
        )
        return pd.to_numeric(numbers).convert_dtypes()
    return pd.Series([None if entry in MISSING_TEXT else entry for entry in entries], dtype=object)


def _row_headings(table: Table) -> list[str]:
    """The names of the rows that describe the samples, which stand in the first column."""
    return table.text(0)[: table.n_sample_rows] if table.n_sample_rows else []


def _annotation(table: Table, position: int) -> pd.Series:
    column = table.columns[position]
    if column.type == pa.string():
        return parse_annotation(table.text(position))
    numbers = pd.Series(column.to_numpy(zero_copy_only=False))
    with np.errstate(invalid="ignore"):  # pandas tries whether infinity is an integer
        return numbers.mask(numbers == float(_CMAP_MISSING)).convert_dtypes()


def _without(words: Sequence[str], column: pa.Array) -> pa.Array:
    if not words or column.type != pa.string():
        return column
    return pc.if_else(pc.is_in(column, pa.array(words)), "", column)


def _with_pcl_layout(table: Table) -> Table:
    """PCL and CDT: the columns up to GWEIGHT and the rows up to EWEIGHT are not measurements."""
    weights = [i for i, name in enumerate(table.header) if name in ("GWEIGHT", "GORDER")]
    top = table.columns[0][:20].to_pylist()
    marked = [i for i, name in enumerate(top) if name in ("AID", "EWEIGHT", "EORDER")]
    if weights and table.n_leading is None and weights[-1] < len(table.header) - 1:
        after_tree_ids = int(table.header[0] == "GID")
        table = replace(table, id_position=after_tree_ids, n_leading=weights[-1] + 1)
    return replace(table, n_sample_rows=marked[-1] + 1) if marked else table


def _check_header(table: Table, roles: Roles, summaries: Sequence[ColumnSummary]) -> None:
    header = [table.header[position] for position in roles.measured]
    if not header:
        raise InputError(
            f"No column holds numbers. The columns are {examples(table.header)}. Name one that "
            "was mistaken for an annotation with --measurement."
        )
    first = table.header[roles.ids]
    is_star = first == "N_unmapped" and len(header) == 3
    if is_star or (len(header) == 1 and PLAIN.fullmatch(header[0]) and not is_id_name(first)):
        raise one_sample("It has no header, as STAR and HTSeq write it")
    if "" in header:
        position = roles.measured[header.index("")]
        raise InputError(f"Column {position + 1} has values, but no name in the header.")
    numbers = [
        name for name in header if PLAIN.fullmatch(name.replace(",", ".")) or name in MISSING
    ]
    if len(numbers) == len(header) and not is_id_name(table.header[roles.ids]):
        whole_names = all(name.isdecimal() for name in header) and len(set(header)) == len(header)
        if not whole_names or all(summaries[position].whole for position in roles.measured):
            raise InputError(
                f"The first row, {examples(table.header, 4)}, looks like values. Add a header with "
                "the samples' names. If these are their names, call the first column `gene`."
            )


def _row(columns: Sequence[pa.Array], number: int) -> list[str]:
    return [column[number].cast(pa.string()).as_py() or "" for column in columns]


def _find(name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise InputError(
            f"There is no gene {name!r} to make categorical. {suggestion(name, names)}"
        )
    return names.index(name)


def _blanked(
    columns: Sequence[pa.Array], rows: Sequence[int], positions: Sequence[int]
) -> list[pa.Array]:
    """The columns with the text removed from these `rows` and from the columns at `positions`."""
    text_rows = np.isin(np.arange(len(columns[0])), rows)
    emptied = []
    for position, column in enumerate(columns):
        if column.type == pa.string() and (rows or position in positions):
            column = pc.if_else(text_rows | (position in positions), "", column)
        emptied.append(column)
    return emptied


def _stacked(columns: Sequence[pa.Array]) -> Floats:
    """Columns as a row-major matrix, copied in strips that fit the cache."""
    values = np.empty((len(columns[0]), len(columns)))

    def fill(part: slice) -> None:
        values[:, part] = np.array([c.to_numpy(zero_copy_only=False) for c in columns[part]]).T

    Run().each(fill, len(columns), 16)
    return values


def _column_notes(table: Table, roles: Roles) -> list[str]:
    groups = {"Annotations, not measurements": roles.annotations, "Left out as empty": roles.empty}
    named = {
        what: [table.header[i] for i in found if table.header[i]] for what, found in groups.items()
    }
    return [f"{what}: {examples(names, 12)}." for what, names in named.items() if names]
