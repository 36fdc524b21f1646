"""`biquarry schema`."""

import json

import biquarry as bq
from biquarry.cli.options import PluginFiles
from biquarry.cli.terminal import say


def schema(plugin: PluginFiles = None) -> None:
    """Print the JSON Schema of the experiment file, for editors."""
    from biquarry.harness.planning.schema import experiment_schema

    with bq.plugin_files(*plugin or []):
        say(json.dumps(experiment_schema(), indent=2))
