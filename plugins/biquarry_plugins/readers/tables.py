"""Readers of general tables: delimited text, Parquet and workbooks."""

import re
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

from biquarry import (
    InputError,
    Reader,
    ReadOptions,
    Table,
    examples,
    read_delimited,
    suggestion,
    table_of_frame,
    table_of_rows,
)


class Delimited(Reader):
    """Text with any separator: TSV, CSV, PCL, CDT, featureCounts and R's write.table."""

    name = "delimited"
    is_fallback = True

    def recognises(self, path: Path) -> bool:
        return path.is_file()

    def read(self, path: Path, options: ReadOptions) -> Table:
        return read_delimited(path, options)


class Parquet(Reader):
    """A Parquet table (.parquet), with the ids as its index or first column."""

    name = "parquet"
    suffixes = (".parquet", ".parquet.gzip", ".pq")

    def read(self, path: Path, options: ReadOptions) -> Table:
        import pyarrow.parquet as pq

        with pq.ParquetFile(path) as file:
            options.check_size(file.metadata.num_rows, file.metadata.num_columns - 1)
            stored = file.read()
        frame = stored.to_pandas()
        if frame.index.name == "__null_dask_index__":  # Dask writes this for an unnamed index.
            frame.index.name = None
        table = table_of_frame(frame)
        if (stored.schema.pandas_metadata or {}).get("index_columns"):
            return table
        return Table(table.header[1:], table.columns[1:])  # Drop the row numbers that pandas added.


class Workbook(Reader):
    """One sheet of a workbook (.xlsx, .xls, .ods)."""

    name = "workbook"
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")

    def read(self, path: Path, options: ReadOptions) -> Table:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            _check_declared_sizes(path, options)
            with CalamineWorkbook.from_path(path) as book:
                name = _sheet(book.sheet_names, options.sheet, book)
                return table_of_rows(
                    [*map(_text, row)]
                    for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                )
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


def _check_declared_sizes(path: Path, options: ReadOptions) -> None:
    """Refuse a workbook whose declared range is too large, before a sheet is loaded in full."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                options.check_size(int(corner[2]) - 1, width - 1)


def _text(entry: object) -> str:
    if isinstance(entry, float):
        return repr(entry).removesuffix(".0")
    return str(entry).removesuffix(" 00:00:00") if isinstance(entry, datetime) else str(entry)
