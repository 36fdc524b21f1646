"""Options that several commands take."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_origin

from pydantic.fields import FieldInfo
from typer import Argument, Option

from biquarry.model.errors import InputError
from biquarry.plugin.options import ReadOptions

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="The expression matrix, or a folder or files of samples."),
]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier, different result.")]
Params = Annotated[
    list[str] | None,
    Option("--param", "-p", metavar="KEY=VALUE", help="A parameter; `describe NAME` lists them."),
]
PluginFiles = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Run this file, and use the plugins in it."),
]
MovedData = Annotated[
    Path | None, Option("--data", metavar="FILE", help="The result's input, if it has moved.")
]
Measures = Annotated[
    list[str] | None, Option(help="Rank an experiment by this measure. Repeat it for several.")
]
Seed = Annotated[int, Option(min=0, help="The seed of all random draws.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use. By default, one a core.")]


_PREPARING = {
    "transform": Annotated[
        str | None,
        Option(metavar="STEPS", help="How to prepare the values: auto, none, or log2,center etc."),
    ],
    "top_genes": Annotated[
        int | None, Option(min=1, help="Keep only this many of the most variable genes.")
    ],
    "scale": Annotated[
        str | None, Option(help="What the values are: auto, counts, intensities, log or ratios.")
    ],
    "adjust_for": Annotated[
        list[str] | None,
        Option(metavar="COLUMN,...", help="Remove the effect of these sample columns."),
    ],
}
Command = Callable[..., None]


def takes_reading_options(command: Command) -> Command:
    """Give a command an option for each field of ReadOptions. Its `reading` gets those given."""
    options = {name: _as_option(name, field) for name, field in ReadOptions.model_fields.items()}
    return _with_options(command, "reading", options)


def takes_preparation_options(command: Command) -> Command:
    """Give a command the options of the preparation. Its `preparing` gets those given."""

    @wraps(command)
    def with_columns_apart(preparing: dict[str, Any], **arguments: Any) -> None:
        if "adjust_for" in preparing:
            preparing["adjust_for"] = ",".join(preparing["adjust_for"])
        command(**arguments, preparing=preparing)

    return _with_options(with_columns_apart, "preparing", _PREPARING)


def _with_options(command: Command, group: str, options: dict[str, Any]) -> Command:
    """Replace the command's parameter `group` by these options, which it gets as one dict."""

    @wraps(command)
    def grouped(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in options}
        command(**arguments, **{group: {k: v for k, v in given.items() if v not in (None, [])}})

    own = [p for p in inspect.signature(command).parameters.values() if p.name != group]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in options.items()
    ]
    vars(grouped)["__signature__"] = inspect.Signature([*own, *added])
    grouped.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return grouped


def _as_option(name: str, field: FieldInfo) -> Any:
    repeats = get_origin(field.annotation) is list
    flag = "--" + name.replace("_", "-").removesuffix("s" * repeats)
    kind: Any = list[str] if repeats else bool if field.annotation is bool else str
    option = Option(flag, help=f"{field.description}{' Repeat it for more.' * repeats}")
    return Annotated[kind | None, option]


def parse_params(pairs: list[str] | None) -> dict[str, Any]:
    """KEY=VALUE pairs. A dotted key sets a parameter of a parameter, as in `discretizer.k=3`.

    Values stay text for their parameter to convert, but for JSON's lists, tables and null.
    """
    params: dict[str, Any] = {}
    for pair in pairs or []:
        key, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"Write a parameter as KEY=VALUE, not {pair!r}.")
        try:
            value = json.loads(text) if text.startswith(("[", "{")) or text == "null" else text
        except ValueError as error:
            raise InputError(f"The value of {key} starts like JSON, but is not: {error}.") from None
        _put(params, key.strip().split("."), value)
    return params


def _put(params: dict[str, Any], keys: list[str], value: Any) -> None:
    key, known = keys[0], params.get(keys[0])
    if len(keys) > 1:
        params[key] = {"name": known} if isinstance(known, str) else known or {}
        _put(params[key], keys[1:], value)
    else:
        params[key] = known | {"name": value} if isinstance(known, dict) else value
