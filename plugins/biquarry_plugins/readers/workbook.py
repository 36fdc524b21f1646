"""Workbooks of Excel and LibreOffice."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import IO, Any

from biquarry import InputError, Reader, ReadOptions, Table, examples, suggestion, table_of_rows

_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)')
_UNCOMPUTED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class Workbook(Reader):
    """One sheet of a workbook (.xlsx, .xls, .ods)."""

    name = "workbook"
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")
    takes = ("sheet",)

    def read(self, path: Path, options: ReadOptions) -> Table:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            _check_sizes(path, options)
            with CalamineWorkbook.from_path(path) as book:
                name = _sheet(book.sheet_names, options.sheet, book)
                grid = _grid(book, name, has_merges=path.suffix.lower() != ".ods")
            return replace(table_of_rows(grid), notes=[*_formula_notes(path, grid)])
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(
                f"It is no workbook that can be read ({error}). If it is text, rename it to .tsv."
            ) from None


def _sheet(names: list[str], wanted: str | None, book: Any) -> str:
    if wanted is not None and wanted not in names:
        raise InputError(f"It has no sheet {wanted!r}. {suggestion(wanted, names)}")
    if wanted is not None or len(names) == 1:
        return wanted or names[0]
    used = [
        name for name in names if book.get_sheet_by_name(name, load_merged_cells=False).height
    ] or names[:1]
    if len(used) > 1:
        raise InputError(f"It has several sheets. Choose one with --sheet: {examples(used, 50)}.")
    return used[0]


def _grid(book: Any, name: str, has_merges: bool) -> list[list[str]]:
    """A sheet's text from A1 on. An entry that is merged over several rows is in each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    if not sheet.height:
        return []
    grid = [[*map(_text, row)] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _check_sizes(path: Path, options: ReadOptions) -> None:
    """Refuse a sheet that is too large before it is loaded. Mere formatting does not count."""
    for part in _xml_parts(path):
        declared = _DIMENSION.search(start := next(part, b""))
        if declared and _number(declared[1]) * int(declared[2]) > options.max_cells:
            n_rows = n_columns = 0
            for block in chain([start], part):
                for letters, row in _FILLED.findall(block):
                    n_rows, n_columns = max(n_rows, int(row)), max(n_columns, _number(letters))
                options.check_size(n_rows - 1, n_columns - 1)


def _formula_notes(path: Path, grid: list[list[str]]) -> Iterator[str]:
    """A program such as openpyxl writes formulas without their values."""
    blocks = (block for part in _xml_parts(path) for block in part if b"</f>" in block)
    places = (place for block in blocks for place in _UNCOMPUTED.findall(block))
    empty = [
        (letters + row).decode()
        for letters, row in places
        if int(row) > len(grid) or not any(grid[int(row) - 1][_number(letters) - 1 :][:1])
    ]
    if empty:
        yield (
            f"Formulas without a stored value are missing ({len(empty):,}): {examples(empty)}. "
            "To compute them, open the workbook and save it."
        )


def _xml_parts(path: Path) -> Iterator[Iterator[bytes]]:
    """Each worksheet of an .xlsx file, in blocks that end with a row."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for name in filter(re.compile(r"worksheets/[^/]+$").search, archive.namelist()):
                with archive.open(name) as part:
                    yield _blocks(part)


def _blocks(part: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := part.read(2**22):
        whole, end, rest = (rest[-(2**22) :] + block).rpartition(b"</row>")
        yield whole + end or rest


def _number(letters: bytes) -> int:
    """A column's number, from 1 for A."""
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))


def _text(entry: object) -> str:
    if isinstance(entry, float):
        return repr(entry).removesuffix(".0")
    return str(entry).removesuffix(" 00:00:00") if isinstance(entry, datetime) else str(entry)
