"""Reading delimited text, such as TSV and CSV, into a Table."""

import csv
import re
from collections import deque
from collections.abc import Sequence
from itertools import filterfalse, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from biquarry.io.reading import dialects
from biquarry.io.reading.column_names import is_annotation_name, is_id_name
from biquarry.io.reading.dialects import Rewrite
from biquarry.io.reading.layout import COMMENT_MARKS, HEAD_ROWS, Row, find_header
from biquarry.io.reading.numbers import MISSING, NUMBER_LIKE, PLAIN
from biquarry.io.reading.text import encoding_of, open_text
from biquarry.model.errors import InputError
from biquarry.model.table import Table
from biquarry.plugin.interfaces import plain_name
from biquarry.plugin.options import ReadOptions

_HEAD_CHARACTERS = 2**15
_LONGEST_LINE = 2**26
_BLOCK_BYTES = 2**22
_SAMPLE_ROWS, _PADDED_OR_LONG = 20, re.compile(r"0\d+|\d{16,}")


def read_delimited(
    path: Path, options: ReadOptions, skip: int = 0, delimiter: str | None = None
) -> Table:
    r"""Read the table in a delimited text file, for a reader plugin to return.

    Titles and comments above the header are skipped.

    Parameters
    ----------
    path : Path
        The file, which may be compressed as .gz, .bz2 or .zst.
    options : ReadOptions
        The user's options, as the reader received them.
    skip : int, default 0
        The number of lines before the table that belong to the format.
    delimiter : str, optional
        The character between the columns. By default it is detected.

    Returns
    -------
    Table
        The header and the columns below it.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("a.csv").write_text("gene,wt,ko\nTP53,1.5,2\nMYC,0.5,3\n")
    >>> table = bq.read_delimited(Path("a.csv"), bq.ReadOptions())
    >>> table.header, table.text(0)
    (['gene', 'wt', 'ko'], ['TP53', 'MYC'])
    """
    with open_text(path, options.encoding) as text:
        deque(islice(text, skip), maxlen=0)
        lines = _head(text)
    if delimiter is None and (to_tabs := dialects.of_aligned_columns(lines)):
        return _rewritten(path, options, skip, "\t", len(lines[-1].split()), to_tabs)
    if dialects.has_lone_quote(lines):
        delimiter, width = "\t", max(line.count("\t") for line in lines) + 1
    else:
        delimiter = delimiter or _delimiter(lines)
        try:
            table = _parsed(path, options, skip, delimiter)
            if not _may_have_escapes(table):
                return table
            width = len(table.header)
        except _Misquoted as fault:
            width = fault.width
    return _rewritten(path, options, skip, delimiter, width, dialects.of_quotes(delimiter, width))


class _Misquoted(InputError):
    """Rows that do not fit the table, and have quotes that may be the cause."""

    def __init__(self, message: str, width: int = 0) -> None:
        super().__init__(message)
        self.width = width


def _may_have_escapes(table: Table) -> bool:
    r"""Whether some text looks as Arrow leaves R's \" when that does not split the row."""
    texts = [pa.array(table.header), *(c for c in table.columns if c.type == pa.string())]
    return any(pc.any(pc.match_substring_regex(text, r'\\.*"')).as_py() for text in texts)


def _rewritten(
    path: Path, options: ReadOptions, skip: int, delimiter: str, width: int, change: Rewrite
) -> Table:
    _check_size(path, width // 2, skip + HEAD_ROWS, options)
    with TemporaryDirectory() as folder, open_text(path, options.encoding) as text:
        with (copy := Path(folder, "table")).open("w", encoding="utf-8") as file:
            file.writelines(map(change, islice(text, skip, None)))
        return _parsed(copy, options.model_copy(update={"encoding": "utf-8"}), 0, delimiter)


def _parsed(path: Path, options: ReadOptions, skip: int, delimiter: str) -> Table:
    with open_text(path, options.encoding) as text:
        skipped = sum(map(len, islice(text, skip)))
        lines = _head(text)
    options.check_size(1, max((line.count(delimiter) for line in lines), default=0))
    rows, ends = _split(lines, delimiter)
    start, header = find_header(rows)
    n_samples = len(header) - 1 - sum(map(is_annotation_name, header[1:]))
    _check_size(path, n_samples, skip + ends[start], options)
    comma_likely = delimiter == ";" or _points_look_like_thousands(rows[start + 1 :])
    numeric = set() if comma_likely else _numeric_columns(header, rows[start + 1 :], options)
    # Arrow has a fixed cost for each column of each block, so wide tables get larger blocks.
    block = max(_BLOCK_BYTES, min(1000 * len(header), 2**24), 4 * (skipped + sum(map(len, lines))))
    body = _BodyParser(path, options, delimiter, len(header), skip + ends[start], block)
    try:
        columns = body.read(numeric)
    except pa.ArrowInvalid:  # An entry further down is not a plain number.
        columns = body.read(set())
    pa.default_memory_pool().release_unused()  # Free the parser's buffers for the matrix.
    return Table(header, columns, decimal_comma_likely=comma_likely)


def _head(text: TextIO) -> list[str]:
    """The first lines, enough of them to find the delimiter and the header."""
    lines: list[str] = []
    n_rows = size = 0
    while n_rows < HEAD_ROWS and (n_rows < 8 or size < _HEAD_CHARACTERS):
        if not (line := text.readline(_LONGEST_LINE)):
            break
        if len(line) == _LONGEST_LINE:
            raise InputError(f"A line is longer than the limit of {_LONGEST_LINE:,} characters.")
        lines.append(line)
        n_rows, size = n_rows + (not line.startswith(COMMENT_MARKS)), size + len(line)
    return lines


def _delimiter(lines: Sequence[str]) -> str:
    sample = [line for line in lines if line.strip() and not line.startswith(COMMENT_MARKS)][-20:]
    if len({line.count("\t") for line in sample}) == 1 and "\t" in sample[0]:
        return "\t"
    from clevercsv import Sniffer

    while len(sample) > 2 and sum(map(len, sample)) > 2**11:
        del sample[0]
    dialect = Sniffer().sniff("".join(sample)[: 2**16].replace("\0", ""), delimiters="\t;,| ")
    if dialect is None:
        raise InputError("Its separator is unclear. Save it with tabs or commas between columns.")
    return str(dialect.delimiter or "\t")


def _split(lines: Sequence[str], delimiter: str) -> tuple[list[Row], list[int]]:
    """The rows in some lines, and the number of the line on which each row ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    try:
        found = [([entry.strip() for entry in row], reader.line_num) for row in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} is no row of a table: {error}.") from None
    return [row for row, _ in found], [end for _, end in found]


def _check_size(path: Path, n_samples: int, skip: int, options: ReadOptions) -> None:
    """Refuse too large a matrix by counting its lines. A small file needs no count."""
    compressed = plain_name(path) != path.name.lower()
    # gzip shrinks data at most 1,032-fold. For other formats, a million is a generous guess.
    ratio = 1032 if path.suffix == ".gz" else 10**6 if compressed else 1
    if path.stat().st_size * ratio > options.max_cells:
        n_line_feeds = n_carriage_returns = 0
        with pa.input_stream(path) as stream:
            while block := stream.read(_BLOCK_BYTES):
                n_line_feeds += block.count(b"\n")
                n_carriage_returns += 0 if n_line_feeds else block.count(b"\r")
                options.check_size(max(n_line_feeds, n_carriage_returns) - skip, n_samples)


def _points_look_like_thousands(rows: Sequence[Row]) -> bool:
    """Whether points seem to separate thousands, as in a table of 950, 1.174 and 27.363."""
    numbers = (
        entry for row in rows for entry in row[1:] if entry != "0" and PLAIN.fullmatch(entry)
    )
    whole = grouped = 0
    for entry in numbers:
        if not re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})?", entry):
            return False
        whole, grouped = whole + ("." not in entry), grouped + ("." in entry)
    return 0 < grouped <= 4 * whole


def _numeric_columns(header: Row, rows: Sequence[Row], options: ReadOptions) -> set[int]:
    """The columns that Arrow can parse directly as floats, which saves time and memory."""
    rows = [row for row in rows if len(row) == len(header)]
    words = set(filterfalse(PLAIN.fullmatch, set().union(*rows) - MISSING))
    not_numbers = {
        (position, entry) for row in rows for position, entry in enumerate(row) if entry in words
    }
    if options.decimal == "," or any(
        i and NUMBER_LIKE.fullmatch(entry) for i, entry in not_numbers
    ):
        return set()
    # A first row of sample metadata may hold ids, such as 007, which a float would change.
    if any(
        map(_PADDED_OR_LONG.fullmatch, {entry for row in rows[:_SAMPLE_ROWS] for entry in row[-2:]})
    ):
        return set()
    first = next((i for i in range(len(header)) if any(row[i] for row in rows)), len(header))
    kept_as_text = {
        i
        for i, name in enumerate(header)
        if is_id_name(name) or is_annotation_name(name) or options.names_column(name)
    }
    return (
        set(range(first + 1, len(header)))
        - kept_as_text
        - {position for position, _ in not_numbers}
    )


class _BodyParser:
    """Parses the rows below the header with Arrow, and explains Arrow's errors."""

    def __init__(
        self, path: Path, options: ReadOptions, delimiter: str, width: int, skip: int, block: int
    ) -> None:
        self.path, self.delimiter, self.skip, self.block = path, delimiter, skip, block
        self.names = [str(position) for position in range(width)]
        self.encoding = encoding_of(path, options.encoding).removesuffix("-sig")
        self.ragged: list[Any] = []

    def read(self, numeric: set[int]) -> list[pa.Array]:
        """The columns, as doubles where asked and otherwise as trimmed text."""
        from pyarrow import csv as arrow

        types = {n: pa.float64() if int(n) in numeric else pa.string() for n in self.names}
        self.ragged.clear()
        try:
            table = arrow.read_csv(
                self.path,
                arrow.ReadOptions(
                    block_size=self.block,
                    skip_rows=self.skip,
                    column_names=self.names,
                    encoding=self.encoding,
                ),
                arrow.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=not numeric,
                    invalid_row_handler=self._on_ragged_row,
                ),
                arrow.ConvertOptions(column_types=types, null_values=list(MISSING)),
            )
        except pa.ArrowInvalid as error:
            if numeric:
                raise
            raise self._explained(error) from None
        return [c if i in numeric else self._trimmed(c) for i, c in enumerate(table.columns)]

    def _on_ragged_row(self, row: Any) -> str:
        if row.text.startswith(COMMENT_MARKS) or not row.text.strip(f" \t{self.delimiter}"):
            return "skip"
        self.ragged.append(row)
        return "error"

    def _explained(self, error: Exception) -> Exception:
        if self.ragged:
            row = self.ragged[0]
            message = (
                f"The row that starts {row.text[:40]!r} has {row.actual_columns} fields, and the "
                f"table has {row.expected_columns}. Is the file cut short, or a quote left open?"
            )
            return _Misquoted(message, len(self.names)) if '"' in row.text else InputError(message)
        if "UTF8" in str(error):
            return UnicodeError("an entry has invalid bytes")
        if re.search("Empty CSV|Could not skip", str(error)):
            return InputError("The table has no rows below its header.")
        return error

    def _trimmed(self, column: pa.Array) -> pa.Array:
        if pc.any(pc.match_substring(column, "\n")).as_py():
            for entry in column.to_pylist():
                if "\n" in entry and entry.count(self.delimiter) >= len(self.names) - 1:
                    raise _Misquoted(
                        f"The quote before {entry[:30]!r} is left open, and hides rows.",
                        len(self.names),
                    )
        return pc.utf8_trim_whitespace(column)
