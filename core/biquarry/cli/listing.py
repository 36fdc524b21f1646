"""`biquarry list`."""

import biquarry as bq
from biquarry.cli.options import PluginFiles
from biquarry.cli.terminal import show_table, tell


def list_plugins(plugin: PluginFiles = None) -> None:
    """List the miners and the other plugins."""
    from biquarry.plugin.registry import registry

    with bq.plugin_files(*plugin or []):
        found = registry()
    for kind, classes in found.classes.items():
        if classes:
            rows = [(name, classes[name].headline()) for name in sorted(classes)]
            show_table(f"{kind.capitalize()}s", [], rows)
    for problem in found.problems:
        tell(problem, "red")
