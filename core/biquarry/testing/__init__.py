"""Conformance checks for every kind of plugin. In a test: `check_plugin(MyMiner())`."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

from biquarry.model.errors import InputError
from biquarry.plugin.base import Plugin
from biquarry.testing.checks import checks_of

__all__ = ["Verdict", "check_plugin", "verdicts"]


class Verdict(NamedTuple):
    """`refused` is a clear InputError, a right answer to data that a plugin cannot take.

    Attributes
    ----------
    check : str
        What was tried.
    status : {"ok", "refused", "FAILED"}
    reason : str
        The message of a refusal or a failure.

    Examples
    --------
    >>> next(bq.testing.verdicts(bq.miner("random")))
    Verdict(check='declaration', status='ok', reason='')
    """

    check: str
    status: Literal["ok", "refused", "FAILED"]
    reason: str = ""


def verdicts(plugin: Plugin, examples: Sequence[str | PathLike[str]] = ()) -> Iterator[Verdict]:
    """Run the conformance checks of a plugin.

    Parameters
    ----------
    plugin : Plugin
        An instance of any kind.
    examples : sequence of path
        For a reader, files that it should read.

    Yields
    ------
    Verdict

    Examples
    --------
    >>> {verdict.status for verdict in bq.testing.verdicts(bq.transform("center"))}
    {'ok'}
    """
    for name, check in checks_of(plugin, [*map(Path, examples)]):
        try:
            check()
        except InputError as refusal:
            yield Verdict(name, "refused", str(refusal))
        except Exception as fault:
            yield Verdict(name, "FAILED", str(fault) or type(fault).__name__)
        else:
            yield Verdict(name, "ok")


def check_plugin(plugin: Plugin, examples: Sequence[str | PathLike[str]] = ()) -> None:
    """Raise an AssertionError that lists the checks that the plugin fails, if there are any.

    Parameters
    ----------
    plugin, examples
        As for `verdicts`.

    Examples
    --------
    >>> bq.testing.check_plugin(bq.discretizer("zscore"))
    """
    failed = [v for v in verdicts(plugin, examples) if v.status == "FAILED"]
    if failed:
        lines = (f"{verdict.check}: {verdict.reason}" for verdict in failed)
        raise AssertionError("\n".join([f"The {plugin.kind} {plugin.name!r} fails:", *lines]))
