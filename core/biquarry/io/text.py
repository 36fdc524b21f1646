"""Files as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import webencodings

from biquarry.model.errors import InputError


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file, unpacked if its name says so. A byte order mark overrules `encoding`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with pa.input_stream(path) as stream:
            text, _ = webencodings.decode(stream.read(), encoding, errors="strict")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as text: {error}.") from None
    yield io.StringIO(text, newline=None)
