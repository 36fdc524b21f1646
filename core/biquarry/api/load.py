"""Getting a stored result."""

from os import PathLike
from pathlib import Path

from biquarry.io import store
from biquarry.model.result import Result


def load(folder: str | PathLike[str]) -> Result:
    """Read a result that `Result.save`, `biquarry mine` or an experiment wrote."""
    return store.unpack(store.read_packed(Path(folder)))
