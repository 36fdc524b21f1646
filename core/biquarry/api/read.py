"""Getting data: from a file, or again from where a result says it came."""

import glob
import os
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from biquarry.api.plugins import source
from biquarry.io.reading.assemble import assemble
from biquarry.io.reading.files import read_file
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.result import Result
from biquarry.model.run import Run
from biquarry.plugin.base import blaming


def read(path: str | PathLike[str] | Sequence[str | PathLike[str]], **options: Any) -> Dataset:
    """Read an expression matrix in any format that a reader knows.

    Parameters
    ----------
    path : path or list of paths
        The file, a 10x folder, or a folder or several files with one sample each.
    **options
        Those of `ReadOptions`, such as `samples`, `label`, `gene_info` and `truth`. `samples` and
        `gene_info` may be DataFrames.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> pd.DataFrame({"gene": ["TP53"], "x": [5], "y": [8]}).to_csv("counts.csv", index=False)
    >>> bq.read("counts.csv").values
    array([[5., 8.]])
    """
    given = [path] if isinstance(path, str | PathLike) else path
    paths = [Path(each).expanduser().absolute() for each in given]
    if not paths:
        raise InputError("The list of files is empty.")
    if len(paths) > 1:
        if absent := [each for each in paths if not each.exists()]:
            raise InputError(f"There is no file {absent[0]}.")
        file = Path(os.path.commonpath([each.parent for each in paths]))
        options["files"] = [glob.escape(each.relative_to(file).as_posix()) for each in paths]
    else:
        file = paths[0]
    return assemble(partial(read_file, file), options, file)


def as_dataset(given: object) -> Dataset:
    """The Dataset that a public function was given, or an InputError."""
    if hasattr(given, "obs_names") and hasattr(given, "var_names"):
        return Dataset.from_anndata(given)
    if not isinstance(given, Dataset):
        raise InputError(
            f"Expected a Dataset, not {type(given).__name__}. Make one with biquarry.read or "
            "Dataset.from_frame."
        )
    return given


def read_input(
    result: Result, moved_to: Path | None = None, changes: Mapping[str, Any] | None = None
) -> Dataset:
    """The data that a result was mined from, checked by its hash. `changes` are reading options."""
    origin = result.provenance["input"]
    if moved_to is None and "source" in origin:
        generator = source(origin["source"], **origin["params"])
        with blaming(generator):
            data = generator.load(Run(origin["seed"]))
    else:
        path = moved_to or origin.get("path")
        if path is None or not Path(path).exists():
            where = f"There is no file {path}" if path else "The result was not mined from a file"
            raise InputError(
                f"{where}. Name the result's input with --data FILE (in Python, data=)."
            )
        data = read(path, **origin.get("options", {}) | dict(changes or {}))
    if data.digest != origin["hash"]:
        raise InputError(
            f"{data.origin.get('path', 'The source')} does not hold the data that the result was "
            "mined from: the hash differs. Name the original with --data FILE, or mine again."
        )
    return data
