"""Readers of general tables: delimited text and Parquet."""

from pathlib import Path

import pyarrow as pa

from biquarry import (
    InputError,
    Reader,
    ReadOptions,
    Table,
    read_delimited,
    table_of_frame,
)
from biquarry_plugins.readers.folders import files_in


class Delimited(Reader):
    """Text with any separator: TSV, CSV, PCL, CDT, featureCounts and R's write.table."""

    name = "delimited"
    is_fallback = True
    takes = ()

    def recognises(self, path: Path) -> bool:
        return path.is_file()

    def read(self, path: Path, options: ReadOptions) -> Table:
        return read_delimited(path, options)


class Parquet(Reader):
    """A Parquet table or a folder of its parts, with the ids as its index or first column."""

    name = "parquet"
    suffixes = (".parquet", ".parquet.gzip", ".pq")
    takes = ()

    def recognises(self, path: Path) -> bool:
        parts = _parts(path)
        return bool(parts) and all(Reader.recognises(self, part) for part in parts)

    def read(self, path: Path, options: ReadOptions) -> Table:
        import pyarrow.parquet as pq

        sizes = [pq.read_metadata(part) for part in _parts(path)]
        options.check_size(sum(size.num_rows for size in sizes), sizes[0].num_columns - 1)
        parts = [pq.read_table(part, partitioning=None) for part in _parts(path)]
        if any(part.column_names != parts[0].column_names for part in parts):
            raise InputError("Its files have different columns, so they are no parts of one table.")
        stored = pa.concat_tables(parts, promote_options="permissive")
        frame = stored.to_pandas()
        if frame.index.name == "__null_dask_index__":  # Dask writes this for an unnamed index.
            frame.index.name = None
        table = table_of_frame(frame)
        if (stored.schema.pandas_metadata or {}).get("index_columns"):
            return table
        return Table(table.header[1:], table.columns[1:])  # Drop the row numbers that pandas added.


def _parts(path: Path) -> list[Path]:
    """Spark and Dask put files such as _SUCCESS and _metadata beside the parts."""
    return [file for file in files_in(path) if file == path or not file.name.startswith("_")]
