"""Getting data: from a file, or again from where a result says it came."""

from os import PathLike
from pathlib import Path

from biquarry.api.plugins import blaming, source
from biquarry.io.frames import read_matrix
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.result import Result
from biquarry.model.run import Run


def read(path: str | PathLike[str]) -> Dataset:
    """Read an expression matrix."""
    return read_matrix(Path(path).resolve())


def read_input(result: Result, moved_to: Path | None = None) -> Dataset:
    """The data that a result was mined from, checked by its hash."""
    origin = result.provenance["input"]
    if moved_to is None and "source" in origin:
        generator = source(origin["source"], **origin["params"])
        with blaming(generator):
            data = generator.load(Run(origin["seed"]))
    else:
        path = moved_to or origin.get("path")
        if path is None or not Path(path).exists():
            where = f"There is no file {path}" if path else "The result was not mined from a file"
            raise InputError(f"{where}. Name the result's input with --data FILE.")
        data = read(path)
    if data.digest != origin["hash"]:
        raise InputError(
            f"{data.origin.get('path', 'The source')} does not hold the data that the result was "
            "mined from: the hash differs. Name the original with --data FILE, or mine again."
        )
    return data
