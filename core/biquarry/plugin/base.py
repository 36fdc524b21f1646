"""What all kinds of plugin share."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import ValidationInfo, model_serializer, model_validator

from biquarry.model import upward
from biquarry.model.errors import InputError, PluginError
from biquarry.plugin.settings import Settings


class Plugin(Settings):
    """A named method whose fields are its parameters.

    A field that is itself a plugin, such as `discretizer: Discretizer`, is written and stored as
    a name or as `{"name": ..., **params}`. Without a name, the params change its default.
    """

    kind: ClassVar[str]
    plural: ClassVar[str]
    name: ClassVar[str]
    paper: ClassVar[str] = ""
    """What to cite for the method."""
    departures: ClassVar[str] = ""
    """Where it differs from that paper."""
    slow_imports: ClassVar[tuple[str, ...]] = ()
    """Modules that its methods import. An experiment loads them before it starts the clock."""

    @classmethod
    def description(cls) -> str:
        """The docstring: a line that says what it does, then any details."""
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def headline(cls) -> str:
        """The first line of the description."""
        return cls.description().partition("\n")[0]

    @classmethod
    def has_defaults(cls) -> bool:
        """Whether it can be made without any parameter."""
        return not any(field.is_required() for field in cls.model_fields.values())

    def files(self) -> list[Path]:
        """The files that it reads. Experiments cache by their content, and send them to workers."""
        values = (value for part in plugins_in(self) for value in _values(part))
        return [value for value in values if isinstance(value, Path)]

    def code_modules(self) -> list[str]:
        """Imported modules, beyond its own package, whose code decides its outcome."""
        return []

    def params(self) -> dict[str, Any]:
        """Every parameter's value, in JSON's types."""
        return {key: value for key, value in self.model_dump(mode="json").items() if key != "name"}

    def with_params(self, **changes: Any) -> Self:
        """A copy with some parameters changed, and checked."""
        return self.parse({**dict(self), **changes}, f"{self.kind} {self.name!r}")

    @model_serializer
    def _spec(self) -> dict[str, Any]:
        # Pydantic would dump only the fields of the declared type, and lose a subclass's.
        return {"name": self.name, **dict(self)}

    @model_validator(mode="wrap")
    @classmethod
    def _from_spec(cls, given: Any, validate: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, str | Mapping):
            return validate(given)
        params = {"name": given} if isinstance(given, str) else dict(given)
        if inspect.isabstract(cls) and "name" in params:
            base = (info.context or {}).get("base")
            return upward.methods().registry().create(cls, params.pop("name"), params, base)
        if "name" in params and params["name"] == cls.name:
            del params["name"]
        for key, field in cls.model_fields.items():
            inner, default = params.get(key), field.default
            default = default.model_dump() if isinstance(default, Plugin) else default
            is_plugin = isinstance(field.annotation, type) and issubclass(field.annotation, Plugin)
            if is_plugin and isinstance(inner, dict) and isinstance(default, dict):
                params[key] = inner if "name" in inner else default | inner
        return validate(params)


def plugins_in(plugin: Plugin) -> Iterator[Plugin]:
    """A plugin, and all that are among its parameters."""
    yield plugin
    for value in _values(plugin):
        if isinstance(value, Plugin):
            yield from plugins_in(value)


def _values(plugin: Plugin) -> Iterator[Any]:
    for _, value in plugin:
        yield from value if isinstance(value, list | tuple) else [value]


@contextmanager
def blaming(plugin: Plugin) -> Iterator[None]:
    """Put a plugin's name on what it raises, unless that is the user's fault or the machine's."""
    try:
        yield
    except InputError, PluginError, MemoryError:
        raise
    except (Exception, SystemExit) as error:
        message = f"The {plugin.kind} {plugin.name!r} failed: {type(error).__name__}: {error}"
        raise PluginError(message) from error
