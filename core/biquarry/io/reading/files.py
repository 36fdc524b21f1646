"""Choosing a file's reader."""

from pathlib import Path

from biquarry.io.reading.text import reading
from biquarry.model.errors import InputError
from biquarry.model.table import Matrix, Table
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Reader
from biquarry.plugin.options import FORMAT_OPTIONS, TABLE_OPTIONS, ReadOptions
from biquarry.plugin.registry import registry


def reader_for(path: Path, options: ReadOptions) -> Reader:
    """The reader that `format` names, or else the last registered one that knows the file."""
    if options.format:
        return registry().create(Reader, options.format, {})
    readers = [
        registry().create(Reader, name, {}) for name in reversed(registry().classes["reader"])
    ]
    for reader in sorted(readers, key=lambda reader: reader.is_fallback):
        with blaming(reader):
            if reader.recognises(path):
                return reader
    raise InputError("No reader knows this kind of file. `biquarry list` shows the readers.")


def read_file(path: Path, options: ReadOptions) -> Table | Matrix:
    """Read a file with its reader, naming the file or the plugin in any error."""
    with reading(path):
        reader = reader_for(path, options)
    with blaming(reader), reading(path):
        if reader.takes is None:
            return reader.read(path, options)
        options.refuse(name for name in FORMAT_OPTIONS if name not in reader.takes)
        if isinstance(found := reader.read(path, options), Matrix):
            options.refuse(TABLE_OPTIONS)
        return found
