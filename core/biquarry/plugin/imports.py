"""The user's own modules that a plugin file or a script imports."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

_SCRIPTS = (".py", ".r", ".sh", ".pl", ".jl", ".m")
_INSTALLED = ("site-packages", "dist-packages")


def imported_files(script: Path, text: bytes | None = None) -> list[Path]:
    """Find the user's own code that a script uses, directly or through other such files.

    For Python, these are the modules and packages that it imports from beside it, or from elsewhere
    on `sys.path` if they are not installed. In any language, they are the scripts whose paths it
    names relative to its folder, as in R's `source("helper.R")`.

    Parameters
    ----------
    script : Path
        A file that is no script uses none.
    text : bytes, optional
        Its content, if that has been read.

    Returns
    -------
    list of Path
        In sorted order, without the script itself.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("helper.py").write_text("import json")
    >>> [path.name for path in bq.imported_files(Path("main.py"), b"import helper, numpy")]
    ['helper.py']
    """
    found, waiting = {script}, [(script, text)]
    while waiting:
        path, content = waiting.pop()
        if path.suffix.lower() in _SCRIPTS:
            new = {*_used_by(path, content or path.read_bytes(), script.parent)} - found
            found |= new
            waiting += [(each, None) for each in new]
    return sorted(found - {script})


def _used_by(path: Path, text: bytes, folder: Path) -> Iterator[Path]:
    for word in {*re.findall(r"[\w./-]{1,200}\.\w{1,2}\b", text.decode(errors="replace"))}:
        named = folder / word.removeprefix("/")  # the folder may be a variable before it
        if named.suffix.lower() in _SCRIPTS and ".." not in word and named.is_file():
            yield named
    for name in _imported_names(text) if path.suffix == ".py" else ():
        if name not in sys.stdlib_module_names and not name.startswith("biquarry"):
            yield from _module_files(name, folder)


def _imported_names(text: bytes) -> set[str]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):  # whatever runs the script will report that
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _module_files(name: str, folder: Path) -> Iterator[Path]:
    PathFinder.invalidate_caches()
    spec = PathFinder.find_spec(name, [str(folder)]) or PathFinder.find_spec(name, sys.path)
    places = [] if spec is None else spec.submodule_search_locations or [spec.origin or ""]
    for place in map(Path, places):
        is_installed = {*place.parts} & {*_INSTALLED}
        if not is_installed and not place.is_relative_to(sysconfig.get_path("stdlib")):
            yield from place.rglob("*.py") if place.is_dir() else [place] * (place.suffix == ".py")
