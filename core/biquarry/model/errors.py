"""The faults that biquarry reports, by whose they are."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """A fault of the user's input. The message names the cause and the remedy."""


class NotApplicable(InputError):
    """A plugin cannot work on this data, such as one that needs labels where there are none."""


class PluginError(RuntimeError):
    """A plugin broke its contract. The message names the plugin."""


def examples(items: Iterable[object], most: int = 5) -> str:
    """The first few items, quoted, for a message."""
    first = [repr(str(item)) for item in islice(items, most + 1)]
    return ", ".join(first[:most]) + (" and more" if len(first) > most else "")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence with the known name nearest to `name`, or with the choices if none is near."""
    choices = list(known)
    if nearest := get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {examples(choices, 30)}." if choices else "There are none."
