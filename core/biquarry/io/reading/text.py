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
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong with it."""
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
    if webencodings.lookup(default) is None:
        raise InputError(f"The encoding {default!r} is unknown. Try utf-8, cp1252 or macintosh.")
    if path.suffix in (".zip", ".xz", ".tar", ".7z", ".rar", ".GZ", ".bgz", ".gzip"):
        raise InputError("Unpack it first. Only .gz, .bz2 and .zst are read as they are.")
    with pa.input_stream(path) as stream:
        name: str = webencodings.decode(stream.read(4), default)[1].codec_info.name
    return {"utf-8": "utf-8-sig", "utf-16-le": "utf-16", "utf-16-be": "utf-16"}.get(name, name)


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file with any kind of line end, unpacked if its name says so."""
    with (
        reading(path),
        io.TextIOWrapper(pa.input_stream(path), encoding_of(path, encoding)) as text,
    ):
        yield text
