"""Where a table starts among titles, comments and empty rows."""

from collections.abc import Iterable, Sequence
from statistics import multimode

import pyarrow as pa

from biquarry.io.reading.numbers import NUMBER_LIKE
from biquarry.io.reading.roles import is_id_name
from biquarry.model.errors import InputError
from biquarry.model.table import Table

Row = Sequence[str]
REMARKS = ("#", "!", "```")
HEAD_ROWS = 200


def find_header(rows: Sequence[Row]) -> tuple[int, list[str]]:
    """The header's position among the first rows, and its names, one for each column of the body.

    The header is the first row that names about every column in use below it.
    """
    filled = {number: row for number, row in enumerate(rows) if any(row)}
    if not filled:
        raise InputError("The file is empty.")
    plain = [row for row in filled.values() if not row[0].startswith(REMARKS)] or [*filled.values()]
    body = plain[len(plain) // 2 :]
    width = max(multimode(map(len, body)))
    used = sorted({i for row in body if len(row) == width for i, cell in enumerate(row) if cell})
    # R writes no name above its row names. Other programs end each row with a separator.
    short_means_r = any(len(row) == width and row[-1] for row in plain)
    candidates = {
        number: ["", *row] if short_means_r and len(row) == width - 1 else list(row)
        for number, row in filled.items()
        if not _is_remark(row, width, rows[number + 1 : number + 2])
    }
    named = {
        n: sum(bool(row[i]) for i in used[1:] if i < len(row)) for n, row in candidates.items()
    }
    enough = 0.8 * max(named.values(), default=0)
    start = next((number for number, count in named.items() if count >= enough), None)
    if start is None:
        raise InputError("The file has only comments.")
    for number, row in candidates.items():
        if number == start:
            break
        numbers = sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in row)
        if max(numbers, named[number]) >= max(2, len(used) / 2):
            start = number  # a header with gaps: to skip it would take data for names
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


def _is_remark(row: Row, width: int, following: Sequence[Row]) -> bool:
    """A header may start with #, if it is as wide as the table and the values come next."""
    if not row[0].startswith(REMARKS):
        return False
    numbers = [bool(NUMBER_LIKE.fullmatch(cell)) for after in following for cell in after[1:]]
    tight = row[0][1:2].isalpha() and row[0][0] == "#"
    return not (len(row) == width and all(row[-1:]) and (tight or any(numbers)))


def table_of_rows(rows: Iterable[Row]) -> Table:
    """The table in a grid of text cells, such as a worksheet."""
    grid = [[cell.strip() for cell in row] for row in rows]
    start, header = find_header(grid[:HEAD_ROWS])
    body = [row for row in grid[start + 1 :] if any(row)]
    columns = zip(*body, strict=True) if body else [()] * len(header)
    return Table(header, [pa.array(column, pa.string()) for column in columns])
