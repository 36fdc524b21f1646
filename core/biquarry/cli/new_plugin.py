"""`biquarry new-plugin`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from biquarry.cli.terminal import say


def new_plugin(
    name: Annotated[str, Argument(metavar="NAME", help="The miner's name, such as my-miner.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="By default, a folder NAME.")
    ] = None,
) -> None:
    """Write an installable package with a working miner and its test."""
    from biquarry.testing.scaffold import write_package

    module = write_package(name, output or Path(name))
    say(f"The miner is in {module}. Its package's README.md says how to install and test it.")
