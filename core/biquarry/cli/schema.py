"""`biquarry schema`."""

import json

from biquarry.cli.options import PluginFiles
from biquarry.cli.terminal import say
from biquarry.harness.schema import experiment_schema
from biquarry.plugin.registry import plugin_files


def schema(plugin: PluginFiles = None) -> None:
    """Print the JSON Schema of the experiment file, for editors."""
    with plugin_files(*plugin or []):
        say(json.dumps(experiment_schema(), indent=2))
