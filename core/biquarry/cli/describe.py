"""`biquarry describe`."""

from typing import Annotated

from typer import Argument

import biquarry as bq
from biquarry.cli.options import PluginFiles
from biquarry.cli.terminal import say, show_table


def describe(
    name: Annotated[str, Argument(metavar="NAME", help="A plugin, or KIND/NAME.")],
    plugin: PluginFiles = None,
) -> None:
    """Show what a plugin does, and its parameters."""
    from biquarry.plugin.reference import about, parameters
    from biquarry.plugin.registry import registry

    with bq.plugin_files(*plugin or []):
        found = registry().lookup(name)
    say(f"{found.name} ({found.kind})\n\n{about(found)}")
    if rows := parameters(found):
        text = [(p.name, p.default, f"{p.meaning} [{p.values}]".strip()) for p in rows]
        show_table("Parameters", ["name", "default", "meaning"], text)
    if issubclass(found, bq.Evaluator) and found.measures:
        measures = [(measure, *declared) for measure, declared in found.measures.items()]
        show_table("Measures", ["name", "better", "meaning"], measures)
