"""Checked settings: plugin parameters, reading options and experiment files."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from biquarry.model.errors import InputError, suggestion


class Settings(BaseModel):
    """A frozen model that refuses unknown keys, and holds every path as an absolute one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any], subject: str, base: Path | None = None) -> Self:
        """Validate, or raise an InputError about `subject`.

        Paths from a file have a `base`: they are relative to it, and expand `${VAR}`.
        """
        try:
            return cls.model_validate(given, context={"base": base})
        except ValidationError as error:
            raise InputError(f"{subject}: {_explain(error, cls)}") from None

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state)
        self.model_rebuild()  # unpickling skips validation, which would have built the class

    @field_validator("*")
    @classmethod
    def _locate(cls, value: Any, info: ValidationInfo) -> Any:
        base = (info.context or {}).get("base")
        if isinstance(value, Path):
            return _absolute(value, base)
        if isinstance(value, list) and all(isinstance(item, Path) for item in value):
            return [_absolute(item, base) for item in value]
        return value


def _absolute(path: Path, base: Path | None) -> Path:
    if base is not None:
        path = base / Path(re.sub(r"\$\{(\w+)\}", _variable, str(path))).expanduser()
    return path.expanduser().resolve()


def _variable(match: re.Match[str]) -> str:
    if match[1] not in os.environ:
        raise ValueError(f"the environment variable {match[1]} is not set")
    return os.environ[match[1]]


def _explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Pydantic's faults as one sentence for each key."""
    faults: dict[str, list[Any]] = {}
    for fault in error.errors():
        place, known = _follow(fault["loc"], model)
        if fault["type"] == "extra_forbidden":  # explains any "missing" that a misspelling causes
            key = str(fault["loc"][-1])
            return f"{place}{': ' * bool(place)}{key!r} is unknown. {suggestion(key, known)}"
        faults.setdefault(place, []).append(fault)
    return " ".join(_sentence(place, found) for place, found in faults.items())


def _sentence(place: str, faults: list[Any]) -> str:
    first = faults[0]
    if first["type"] == "missing":
        return f"{place} is required."
    if first["type"] == "value_error":
        return f"{place}{': ' * bool(place)}{str(first['ctx']['error']).rstrip('.')}."
    demands = dict.fromkeys(fault["msg"].removeprefix("Input should be ") for fault in faults)
    if first["msg"].startswith("Input should be "):
        return f"{place} must be {', or '.join(demands)}, not {first['input']!r}."
    return f"{place}: {first['msg']}."


def _follow(location: tuple[int | str, ...], model: type[BaseModel]) -> tuple[str, list[str]]:
    """A fault's place as users write it, without the branches of unions, and the keys there."""
    place, fields = "", model.model_fields
    for part in location:
        if isinstance(part, int):
            place += f"[{part + 1}]"
        elif part in fields:
            place += f".{part}"
            annotation = fields[part].annotation
            nested = [getattr(t, "model_fields", {}) for t in (annotation, *get_args(annotation))]
            fields = next(filter(None, nested), {})
    return place.removeprefix("."), list(fields)
