"""Running a plugin file as a module, which may import the modules beside it."""

import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType

from biquarry.plugin.imports import imported_files

_folders: set[str] = set()  # those of plugin files, which this module has put on sys.path


def import_file(path: Path, text: bytes) -> ModuleType:
    """Run a file once for each text that it and its own modules have had."""
    helpers = imported_files(path, text)
    digests = sorted(hashlib.sha256(helper.read_bytes()).digest() for helper in helpers)
    source = b"".join([text, *digests])
    name = "biquarry_file_" + hashlib.sha256(bytes(path) + source).hexdigest()[:12]
    if name not in sys.modules:
        _prefer_modules_of(path.parent, helpers)
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=str(path), __source__=source)
        try:
            exec(compile(text, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def module_names(folder: Path, files: list[Path]) -> dict[str, Path]:
    """The top-level modules and packages in a folder that hold these files, by name."""
    tops = (file.relative_to(folder).parts[0] for file in files if file.is_relative_to(folder))
    return {top.removesuffix(".py"): folder / top for top in tops}


def _prefer_modules_of(folder: Path, helpers: list[Path]) -> None:
    """Let a folder's modules be imported afresh. Installed modules still come first."""
    names = module_names(folder, helpers)
    for name, module in [*sys.modules.items()]:
        if name.partition(".")[0] in names:
            file = Path(getattr(module, "__file__", None) or "")
            if any(map(file.is_relative_to, _folders)):
                del sys.modules[name]
    if names and (str(folder) in _folders or str(folder) not in sys.path):
        _folders.add(str(folder))
        earlier = [entry for entry in sys.path if entry in _folders and entry != str(folder)]
        sys.path[:] = [
            *(entry for entry in sys.path if entry not in _folders),
            str(folder),
            *earlier,
        ]
        importlib.invalidate_caches()
