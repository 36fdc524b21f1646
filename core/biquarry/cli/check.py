"""`biquarry check`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from biquarry import testing
from biquarry.cli.options import Params, PluginFiles, parse_params
from biquarry.cli.terminal import say
from biquarry.plugin.registry import plugin_files, registry


def check(
    name: Annotated[str, Argument(metavar="NAME", help="A plugin, or KIND/NAME.")],
    param: Params = None,
    example: Annotated[
        list[Path] | None, Option(metavar="FILE", help="For a reader: a file that it should read.")
    ] = None,
    plugin: PluginFiles = None,
) -> None:
    """Run the conformance checks on a plugin."""
    with plugin_files(*plugin or []):
        found = registry().lookup(name)
        chosen = found.parse(parse_params(param), f"{found.kind} {found.name!r}")
        verdicts = []
        for verdict in testing.verdicts(chosen, example or ()):
            verdicts.append(verdict)
            say(f"{verdict.status:<8}{verdict.check}{': ' * bool(verdict.reason)}{verdict.reason}")
    if any(verdict.status == "FAILED" for verdict in verdicts):
        raise typer.Exit(1)
