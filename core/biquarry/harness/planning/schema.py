"""The JSON Schema of the experiment file, with the parameters of every known plugin."""

from typing import Any

from pydantic.json_schema import models_json_schema

from biquarry.harness.planning.experiment import Experiment
from biquarry.plugin.registry import registry

_ENTRIES = {
    "DatasetEntry": ("source", "source"),
    "MinerEntry": ("name", "miner"),
    "EvaluatorEntry": ("name", "evaluator"),
}


def experiment_schema() -> dict[str, Any]:
    """The schema, in which an entry's `params` and `grid` depend on the plugin that it names."""
    schema = Experiment.model_json_schema()
    for entry, (key, kind) in _ENTRIES.items():
        classes = registry().classes[kind]
        references, shared = models_json_schema([(c, "validation") for c in classes.values()])
        definitions = shared.get("$defs", {})
        schema["$defs"] |= definitions
        # A plugin among the parameters may be written as a name, or as a table with a name.
        for nested in definitions.keys() & {"Miner", "Discretizer", "Evaluator", "Source"}:
            schema["$defs"][nested] = {"type": ["string", "object"]}
        rules = []
        for name, plugin in classes.items():
            own = definitions[references[plugin, "validation"]["$ref"].rpartition("/")[2]]
            fields = own.get("properties", {})
            lists = {field: {"type": "array", "items": one} for field, one in fields.items()}
            tables = {
                table: {"properties": properties, "additionalProperties": False}
                for table, properties in (("params", fields), ("grid", lists))
            }
            chosen = {"properties": {key: {"const": name}}, "required": [key]}
            rules.append({"if": chosen, "then": {"properties": tables}})
        schema["$defs"][entry]["allOf"] = rules
        schema["$defs"][entry]["properties"][key]["examples"] = sorted(classes)
    schema["$defs"]["Limits"]["properties"]["memory"] = {"type": ["string", "integer"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
