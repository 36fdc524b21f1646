"""`biquarry list`."""

from biquarry.cli.options import PluginFiles
from biquarry.cli.terminal import show_table, tell
from biquarry.plugin.registry import plugin_files, registry


def list_plugins(plugin: PluginFiles = None) -> None:
    """List the miners and the other plugins."""
    with plugin_files(*plugin or []):
        found = registry()
    for kind, classes in found.classes.items():
        if classes:
            rows = [(name, classes[name].headline()) for name in sorted(classes)]
            show_table(f"{kind.capitalize()}s", [], rows)
    for problem in found.problems:
        tell(problem, "red")
