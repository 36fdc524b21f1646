"""Options that several commands take."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from biquarry.model.errors import InputError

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
Seed = Annotated[int, Option(min=0, help="The seed of all random draws.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use. By default, one a core.")]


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
