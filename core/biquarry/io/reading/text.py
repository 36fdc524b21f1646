"""Opening files as text, and naming the file in errors."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import pyarrow as pa

from biquarry.model.errors import InputError

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read a file into an InputError that names the file."""
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text ({error}). Save it as UTF-8, or name its encoding with "
            "--encoding (cp1252 for most files from Windows). If it is no text at all, unpack it "
            "or name its --format."
        ) from None
    except (OSError, EOFError, pa.ArrowInvalid) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None


def encoding_of(path: Path, default: str) -> str:
    """The encoding that a byte order mark announces, or else the default."""
    try:
        "".encode(default)  # Unlike codecs.lookup, this also refuses codecs such as zip and hex.
    except LookupError, ValueError:
        raise InputError(
            f"The encoding {default!r} is unknown. Try utf-8, cp1252 or macintosh."
        ) from None
    if path.suffix in (".zip", ".xz", ".tar", ".7z", ".rar", ".GZ", ".bgz", ".gzip"):
        raise InputError("Unpack it first. Only .gz, .bz2 and .zst are read as they are.")
    with pa.input_stream(path) as stream:
        start = stream.read(4)
    announced = (name for name, marks in _BYTE_ORDER_MARKS.items() if start.startswith(marks))
    return next(announced, codecs.lookup(default).name)


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    r"""Open a file as text in a `with` block, so that any failure to read it names the file.

    Parameters
    ----------
    path : Path
        The file, which may be compressed as .gz, .bz2 or .zst.
    encoding : str, default "utf-8"
        Python's name for the encoding. A byte order mark in the file overrules it.

    Yields
    ------
    TextIO
        The text, with every kind of line end turned into a line feed.

    Raises
    ------
    InputError
        If the file is missing, cannot be read or is not in that encoding.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("genes.txt").write_bytes("TP53\r\nMYC\r\n".encode("utf-16"))
    >>> with bq.open_text(Path("genes.txt")) as text:
    ...     text.readlines()
    ['TP53\n', 'MYC\n']
    """
    with (
        reading(path),
        io.TextIOWrapper(pa.input_stream(path), encoding_of(path, encoding)) as text,
    ):
        yield text
