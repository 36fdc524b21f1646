"""The roles of a DataFrame's columns, which follow from their types.

A file has no types, so `roles.py` guesses from names and values. In a DataFrame, a numeric column
is measured unless an option says otherwise. The guess only shows where the user must be asked.
"""

from collections.abc import Collection, Sequence

from biquarry.io.reading.column_names import position_of
from biquarry.io.reading.column_values import ROWS_INSPECTED, ColumnSummary
from biquarry.io.reading.numbers import PLAIN
from biquarry.io.reading.roles import Roles
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Table
from biquarry.plugin.options import ReadOptions


def roles_by_type(
    table: Table,
    summaries: Sequence[ColumnSummary],
    guess: Roles,
    options: ReadOptions,
    sample_ids: Collection[str],
) -> tuple[Roles, list[str]]:
    """The roles with every numeric column measured, and a note where the guess differed."""
    header, types = table.header, table.column_types
    named = [*options.annotations, *options.measurements]
    if options.columns is not None:
        return guess, []
    settled = {position_of(name, header) for name in named} | {
        i for i, name in enumerate(header) if options.names_column(name) or name in sample_ids
    }
    suspects = [
        i
        for i in guess.annotations
        if types[i] != "text" and not summaries[i].text and i not in settled
    ]
    doubtful = {i for i in suspects if _holds_integers(table, summaries, i)}
    if {types[i] for i in guess.measured} == {"integer"}:  # Fractions are no counts.
        doubtful |= {i for i in suspects if not summaries[i].whole}
    if any(types[i] != "text" for i in guess.measured):
        doubtful |= {i for i in guess.measured if _is_numbers_as_text(table, i)}
    if guess.ids == 0 and table.id_position is None and _starts_with_integer_ids(table):
        doubtful.add(1)
    if doubtful := doubtful - settled:
        raise _unclear([header[i] for i in sorted(doubtful)])
    roles = guess._replace(
        annotations=sorted({*guess.annotations} - {*suspects}),
        measured=sorted([*guess.measured, *suspects]),
    )
    note = (
        f"Read as measurements because they are numeric: {examples(header[i] for i in suspects)}. "
        "Name any that are not with the option annotations."
    )
    return roles, [note] if suspects else []


def _holds_integers(table: Table, summaries: Sequence[ColumnSummary], position: int) -> bool:
    """Whether a column holds integers, which pandas stores as floats if one is missing."""
    has_gaps = table.columns[position].null_count > 0
    return summaries[position].whole and (table.column_types[position] == "integer" or has_gaps)


def _is_numbers_as_text(table: Table, position: int) -> bool:
    """Whether a column has the type of text, although pandas could have read it as numbers."""
    return table.column_types[position] == "text" and all(
        map(PLAIN.fullmatch, filter(None, table.text(position)))
    )


def _starts_with_integer_ids(table: Table) -> bool:
    """Whether the column after the index has hundreds of distinct integers, as counts never do."""
    if len(table.columns) < 2 or table.column_types[1] != "integer":
        return False
    return len(table.columns[1].unique()) == len(table.columns[1]) >= ROWS_INSPECTED


def _unclear(names: list[str]) -> InputError:
    return InputError(
        f"It is unclear whether these columns hold measurements: {examples(names, 12)}. Name each "
        f"in an option: annotations=[{names[0]!r}] if it describes the rows, "
        f"id_column={names[0]!r} if it holds their ids, or measurements=[{names[0]!r}]."
    )
