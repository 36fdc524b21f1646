"""`biquarry check`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import biquarry as bq
from biquarry.cli.options import Params, PluginFiles, parse_params
from biquarry.cli.terminal import say


def check(
    name: Annotated[str, Argument(metavar="NAME", help="A plugin, or KIND/NAME.")],
    param: Params = None,
    example: Annotated[
        list[Path] | None, Option(metavar="FILE", help="For a reader: a file that it should read.")
    ] = None,
    plugin: PluginFiles = None,
) -> None:
    """Run the conformance checks on a plugin."""
    from biquarry.plugin.registry import registry
    from biquarry.testing import verdicts

    with bq.plugin_files(*plugin or []):
        found = registry().lookup(name)
        chosen = found.parse(parse_params(param), f"{found.kind} {found.name!r}")
        has_failed = False
        for verdict in verdicts(chosen, example or ()):
            has_failed |= verdict.status == "FAILED"
            say(f"{verdict.status:<8}{verdict.check}{': ' * bool(verdict.reason)}{verdict.reason}")
    if has_failed:
        raise typer.Exit(1)
