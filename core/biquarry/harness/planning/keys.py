"""Cache keys, which decide whether a step must be done again.

A key is a hash of everything that can change the step's outcome. Aliases and file paths are left
out, so that renaming or moving something does not repeat any work.
"""

import hashlib
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from biquarry.api import defaults
from biquarry.api.provenance import versions
from biquarry.io.folder import file_digest, short_hash
from biquarry.model.dataset import Dataset
from biquarry.plugin.base import Plugin, plugins_in
from biquarry.plugin.interfaces import Transform
from biquarry.plugin.registry import registry


class DataKeys(NamedTuple):
    """The content of data: its values, as most miners see it, with the sheet, and as judged."""

    values: str
    blind: str
    labelled: str
    whole: str


def data_keys(data: Dataset) -> DataKeys:
    blind = short_hash([data.digest, _text(data.gene_info), data.ordered], 16)
    labelled = short_hash([blind, _text(data.condition_info), data.label], 16)
    truth = data.truth and [
        data.truth.offsets.tolist(),
        data.truth.gene_rows.tolist(),
        data.truth.condition_bits.tolist(),
    ]
    sets = {name: list(genes) for name, genes in (data.gene_sets or {}).items()}
    whole = short_hash([labelled, truth or None, sets], 16)
    return DataKeys(data.digest[:16], blind, labelled, whole)


class PluginKeys:
    """Hashes a plugin's parameters, the files that they name, and its code. Files are read once."""

    def __init__(self) -> None:
        self._code, self._file = cache(_code), cache(file_digest)

    def __call__(self, plugin: Plugin) -> str:
        files = {str(path): self._file(path) for path in plugin.files() if path.is_file()}
        code = [self.code(plugin), *sorted(files.values())]
        return short_hash(
            [plugin.name, replace_strings(plugin.params(), files), code, versions()], 16
        )

    def code(self, plugin: Plugin) -> str:
        """A hash of its code and of the preparation's, which is the same on any machine."""
        step = registry().find(Transform, defaults.CENTER).__module__.partition(".")[0]
        return short_hash(sorted(map(self._code, {step, *_packages(plugin)})), 16)


def replace_strings(value: Any, texts: Mapping[str, str]) -> Any:
    """A copy of a JSON value in which each string that is a key of `texts` is replaced."""
    if isinstance(value, dict):
        return {key: replace_strings(item, texts) for key, item in value.items()}
    if isinstance(value, list):
        return [replace_strings(item, texts) for item in value]
    return texts.get(value, value) if isinstance(value, str) else value


def _text(table: pd.DataFrame) -> list[Any]:
    return [[str(name), [*map(repr, column.tolist())]] for name, column in table.items()]


def _packages(plugin: Plugin) -> Iterator[str]:
    """The top-level packages that hold the code of a plugin and of the plugins nested in it."""
    for part in plugins_in(plugin):
        classes = (cls for cls in type(part).__mro__ if issubclass(cls, Plugin))
        yield from (module.partition(".")[0] for module in part.code_modules())
        yield from (cls.__module__.partition(".")[0] for cls in classes)


def _code(package: str) -> str:
    """A hash of a package's Python files, or of a plugin file and its modules as loaded."""
    module = sys.modules[package]
    if hasattr(module, "__source__"):
        return hashlib.sha256(module.__source__).hexdigest()
    folders = getattr(module, "__path__", [])
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    return short_hash([file_digest(path) for path in paths or [Path(module.__file__ or "")]], 32)
