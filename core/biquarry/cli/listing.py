"""`biquarry list`."""

import biquarry as bq
from biquarry.cli.options import PluginFiles
from biquarry.cli.terminal import show_table, tell


def list_plugins(plugin: PluginFiles = None) -> None:
    """List the miners and the other plugins."""
    from biquarry.plugin.registry import KINDS, registry

    with bq.plugin_files(*plugin or []):
        found = registry()
    for kind in KINDS:
        if classes := found.classes[kind.kind]:
            rows = [(name, classes[name].headline()) for name in sorted(classes)]
            show_table(kind.plural.capitalize(), [], rows)
    for problem in found.problems:
        tell(problem, "red")
