"""Finding a table's header among titles, comments and empty rows."""

from collections.abc import Iterable, Sequence
from statistics import multimode

import pyarrow as pa

from biquarry.io.reading.column_names import is_id_name
from biquarry.io.reading.numbers import NUMBER_LIKE
from biquarry.model.errors import InputError
from biquarry.model.table import Table

Row = Sequence[str]
COMMENT_MARKS = ("#", "!", "```")
HEAD_ROWS = 200  # The header is looked for in this many rows.


def find_header(rows: Sequence[Row]) -> tuple[int, list[str]]:
    """The header's position among the first rows, and its names, one for each column of the body.

    The header is the first row that names about every column in use below it.
    """
    filled = {number: row for number, row in enumerate(rows) if any(row)}
    if not filled:
        raise InputError("The file is empty.")
    plain = [row for row in filled.values() if not row[0].startswith(COMMENT_MARKS)] or [
        *filled.values()
    ]
    body = plain[len(plain) // 2 :]
    width = max(multimode(map(len, body)))
    used = sorted({i for row in body if len(row) == width for i, entry in enumerate(row) if entry})
    # R writes no name above its row names. Other programs end each row with a separator.
    may_have_row_names = any(len(row) == width and row[-1] for row in plain)
    candidates = {
        number: ["", *row] if may_have_row_names and len(row) == width - 1 else list(row)
        for number, row in filled.items()
        if not _is_comment(row, width, rows[number + 1 : number + 2])
    }
    named = {
        n: sum(bool(row[i]) for i in used[1:] if i < len(row)) for n, row in candidates.items()
    }
    # A title names few columns, and a header names nearly as many as any row fills.
    enough = 0.8 * max(named.values(), default=0)
    start = next((number for number, count in named.items() if count >= enough), None)
    if start is None:
        raise InputError("The file has only comments.")
    for number, row in candidates.items():
        if number == start:
            break
        numbers = sum(bool(NUMBER_LIKE.fullmatch(entry)) for entry in row)
        if max(numbers, named[number]) >= max(2, len(used) / 2):
            start = number  # This header has gaps. Skipping it would make a row of data the header.
            break
    header = candidates[start]
    if len(header) == width - 1 and header[0] and not is_id_name(header[0]):
        raise InputError(
            f"The header is one field short, and the rows end in an empty one, so {header[0]!r} "
            "could name the ids or the first sample. Start the header with `gene` for the ids."
        )
    if any(header[width:]):
        raise InputError(f"The header has {len(header)} fields, and the rows have {width}.")
    return start, (header + [""] * width)[:width]


def _is_comment(row: Row, width: int, following: Sequence[Row]) -> bool:
    """Whether a row is a comment, and not a header of full width that starts with #."""
    if not row[0].startswith(COMMENT_MARKS):
        return False
    numbers = [bool(NUMBER_LIKE.fullmatch(entry)) for after in following for entry in after[1:]]
    is_joined_to_mark = row[0][1:2].isalpha() and row[0][0] == "#"
    return not (len(row) == width and all(row[-1:]) and (is_joined_to_mark or any(numbers)))


def table_of_rows(rows: Iterable[Row]) -> Table:
    """Find the table in a grid of text, such as a worksheet, for a reader plugin to return.

    Parameters
    ----------
    rows : iterable of sequence of str
        Rows of equal length. Empty rows, and titles above the header, are skipped.

    Returns
    -------
    Table
        The header and the columns below it.

    Examples
    --------
    >>> rows = [["Table S1", "", ""], ["gene", "wt", "ko"], ["TP53", "1.5", "2"]]
    >>> bq.table_of_rows(rows).header
    ['gene', 'wt', 'ko']
    """
    grid = [[entry.strip() for entry in row] for row in rows]
    start, header = find_header(grid[:HEAD_ROWS])
    body = [row for row in grid[start + 1 :] if any(row)]
    columns = zip(*body, strict=True) if body else [()] * len(header)
    return Table(header, [pa.array(column, pa.string()) for column in columns])
