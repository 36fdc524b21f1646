"""Names that tell runs of one plugin apart by their parameters."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any


def with_params(name: str, params: Mapping[str, Any]) -> str:
    """A label such as `planted(noise=0.25)`."""
    shown = ", ".join(f"{key}={value}" for key, value in params.items())
    return f"{name}({shown})" if shown else name


def distinct_names(names: Iterable[str], params: Iterable[Mapping[str, Any]]) -> list[str]:
    """Label each name with only those parameters that differ among the items of that name."""
    runs = [(name, dict(_flattened(given))) for name, given in zip(names, params, strict=True)]
    shared: dict[str, dict[str, Any]] = {}
    for name, given in runs:
        same = shared.setdefault(name, given).items()
        shared[name] = {key: value for key, value in same if (key, value) in given.items()}
    return [
        with_params(name, {key: value for key, value in given.items() if key not in shared[name]})
        for name, given in runs
    ]


def _flattened(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in params.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
