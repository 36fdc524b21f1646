"""A plugin's parameters in words, for `describe` and the manual."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from biquarry.plugin.base import Plugin
from biquarry.plugin.settings import Settings

_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


class Parameter(NamedTuple):
    name: str
    default: str
    values: str
    meaning: str


def about(plugin: type[Plugin]) -> str:
    """Its description, its paper, and where it departs from that."""
    source = f"{plugin.paper}. {plugin.departures}".strip() if plugin.paper else ""
    return "\n\n".join(filter(None, [plugin.description(), source]))


def parameters(model: type[Settings]) -> list[Parameter]:
    """Each field's default, allowed values and description."""
    return [
        Parameter(name, _default(schema), _values(schema), schema.get("description", ""))
        for name, schema in model.model_json_schema().get("properties", {}).items()
    ]


def _default(schema: Mapping[str, Any]) -> str:
    default = schema.get("default", "required")
    return default if isinstance(default, str) else json.dumps(default)


def _values(schema: Mapping[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(_values(one) for one in schema["anyOf"] if one.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(str, schema.get("enum") or [schema["const"]]))
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2].lower())
    bounds = " and ".join(
        f"{sign} {schema[key]:g}" for key, sign in _BOUNDS.items() if key in schema
    )
    return f"{schema.get('format', schema.get('type', 'any'))} {bounds}".strip()
