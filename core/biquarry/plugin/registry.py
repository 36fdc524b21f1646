"""Finds the plugins of installed packages and of loose files."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from importlib.metadata import entry_points
from os import PathLike
from pathlib import Path
from typing import Any, cast

import pluggy

from biquarry.model.errors import InputError, PluginError, suggestion
from biquarry.plugin.base import Plugin
from biquarry.plugin.files import import_file, module_names
from biquarry.plugin.hooks import PROJECT, Hooks
from biquarry.plugin.imports import imported_files
from biquarry.plugin.interfaces import (
    Analysis,
    Discretizer,
    Evaluator,
    Miner,
    Reader,
    Source,
    Transform,
)

PluginTexts = Mapping[Path, bytes]  # read once, so that every worker runs the same code
KINDS: tuple[type[Plugin], ...] = (
    Miner,
    Analysis,
    Transform,
    Discretizer,
    Evaluator,
    Source,
    Reader,
)
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


class Registry:
    """The plugin classes by kind and name. A broken installed plugin is a line of `problems`."""

    def __init__(self, files: PluginTexts | None = None) -> None:
        self.files = dict(files or {})
        self.classes: dict[str, dict[str, type[Plugin]]] = {kind.kind: {} for kind in KINDS}
        self.problems: list[str] = []
        for entry in sorted(entry_points(group=PROJECT), key=_ours_first):
            self.problems += self._add(f"{entry.name} ({entry.value})", entry.load)
        modules: dict[str, Path] = {}
        for path, text in self.files.items():
            for name, place in module_names(path.parent, imported_files(path, text)).items():
                if modules.setdefault(name, place) != place:
                    raise InputError(
                        f"Plugin files import {modules[name]} and {place}. Rename one."
                    )
            if problems := self._add(str(path), partial(import_file, path, text)):
                raise InputError(" ".join(problems))

    def find[Kind: Plugin](self, kind: type[Kind], name: str) -> type[Kind]:
        """The class of this kind and name."""
        known = self.classes[kind.kind]
        if name not in known:
            message = f"There is no {kind.kind} {name!r}. {suggestion(name, known)}"
            raise InputError(" ".join([message, *self.problems]))
        return cast(type[Kind], known[name])

    def create[Kind: Plugin](
        self, kind: type[Kind], name: str, params: Mapping[str, Any], base: Path | None = None
    ) -> Kind:
        """A plugin with checked parameters."""
        return self.find(kind, name).parse(params, f"{kind.kind} {name!r}", base)

    def lookup(self, name: str) -> type[Plugin]:
        """The class that `NAME` or `KIND/NAME` means."""
        every = {f"{c.kind}/{c.name}": c for known in self.classes.values() for c in known.values()}
        matches = [full for full, plugin in every.items() if name in (full, plugin.name)]
        if len(matches) > 1:
            raise InputError(f"Several plugins are called {name!r}: say {' or '.join(matches)}.")
        if not matches:
            names = every if "/" in name else [plugin.name for plugin in every.values()]
            raise InputError(f"There is no plugin {name!r}. {suggestion(name, names)}")
        return every[matches[0]]

    def _add(self, origin: str, load: Callable[[], object]) -> list[str]:
        try:
            announced = _announced(load())
        except (Exception, SystemExit) as error:
            return [f"The plugin {origin} failed to load: {type(error).__name__}: {error}"]
        return [
            f"The plugin {origin} has a {plugin.kind} called {plugin.name!r}, a name in use."
            for plugin in announced
            if self.classes[plugin.kind].setdefault(plugin.name, plugin) is not plugin
        ]


def _announced(module: object) -> list[type[Plugin]]:
    """The classes that a module's hooks return. A manager of its own keeps its faults apart."""
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    manager.register(module)
    manager.check_pending()
    if not manager.get_hookcallers(module):
        raise PluginError("it has no function marked @hookimpl, such as biquarry_miners.")
    announced = []
    for kind in KINDS:
        hook = getattr(manager.hook, f"biquarry_{kind.plural}")
        lists = [classes for classes in hook() if isinstance(classes, Iterable)]
        if len(lists) < len(hook.get_hookimpls()):  # pluggy drops None
            raise PluginError(f"{hook.name} must return a list of classes.")
        announced += [_checked(plugin, kind) for classes in lists for plugin in classes]
    return announced


def _checked(plugin: Any, kind: type[Plugin]) -> type[Plugin]:
    if not (isinstance(plugin, type) and issubclass(plugin, kind)):
        raise PluginError(f"{plugin!r} is not a subclass of {kind.__name__}.")
    if inspect.isabstract(plugin):
        raise PluginError(f"{plugin.__name__} lacks {', '.join(plugin.__abstractmethods__)}().")
    if not NAME.fullmatch(getattr(plugin, "name", "")):
        raise PluginError(f'{plugin.__name__} needs name = "..." of letters, digits, - and _.')
    return plugin


def _ours_first(entry: Any) -> tuple[bool, str]:
    """Where two plugins take one name, the result must not depend on the order of installation."""
    return entry.dist.name != PROJECT, entry.value


_active: ContextVar[Registry | None] = ContextVar("registry", default=None)
_installed = cache(Registry)


def registry() -> Registry:
    """The installed plugins, and those of any enclosing `plugin_files`."""
    return _active.get() or _installed()


@contextmanager
def plugin_files(*paths: str | PathLike[str]) -> Iterator[None]:
    """Make the plugins of these Python files known by name inside a `with` block.

    Parameters
    ----------
    *paths : path
        The files, which are run as code. Each may import the modules beside it.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("mine.py").write_text(
    ...     "import biquarry as bq\\n"
    ...     "class Nothing(bq.Miner):\\n"
    ...     "    name = 'nothing'\\n"
    ...     "    def mine(self, data, run): return []\\n"
    ...     "@bq.hookimpl\\n"
    ...     "def biquarry_miners(): return [Nothing]"
    ... )
    >>> with bq.plugin_files("mine.py"):
    ...     bq.miner("nothing").name
    'nothing'
    """
    current = registry()
    files = dict(current.files)
    for path in (Path(path).resolve() for path in paths):
        if not path.is_file():
            raise InputError(f"There is no plugin file {path}.")
        files[path] = path.read_bytes()
    with using(Registry(files) if paths else current):
        yield


@contextmanager
def using(known: Registry) -> Iterator[None]:
    """Look plugins up in this registry inside a `with` block."""
    token = _active.set(known)
    try:
        yield
    finally:
        _active.reset(token)
