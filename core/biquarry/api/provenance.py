"""What every run tells the user, and records about itself."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from weakref import WeakSet

from biquarry.api import log
from biquarry.api.preparation import Preparation
from biquarry.model.dataset import Dataset

_already_told: WeakSet[Dataset] = WeakSet()


def tell_of_reading(data: Dataset) -> None:
    """Log what reading noted, the first time that these data are used."""
    if data not in _already_told:
        _already_told.add(data)
        for note in data.notes:
            log.warning(note)


def tell_of_preparation(preparation: Preparation, tell: Callable[[int, str], object]) -> list[str]:
    """Tell what was done, as a warning if the user did not ask for it. Returns what was told."""
    record = preparation.record
    is_unasked = record["transform"] == "auto" and record["steps"]
    tell(logging.WARNING if is_unasked else logging.INFO, record["summary"])
    for warning in record["warnings"]:
        tell(logging.WARNING, warning)
    return [record["summary"], *record["warnings"]]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("biquarry", "numba", "numpy", "pandas", "scipy")}
