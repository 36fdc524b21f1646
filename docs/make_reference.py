"""Write reference.md from the built-in plugins: python docs/make_reference.py"""

from pathlib import Path

from biquarry import Needs, ReadOptions
from biquarry.plugin.reference import about, parameters
from biquarry.plugin.registry import KINDS, registry

NEEDS = {
    Needs.LABELS: "labels",
    Needs.ORDERED: "ordered conditions",
    Needs.CENTRED: "centred values",
    Needs.COMPLETE: "gaps filled",
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *((f"`{name}`", *rest) for name, *rest in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def overview(name, miner):
    needs = miner().requirements() if miner.has_defaults() else miner.needs
    asked = ", ".join(text for need, text in NEEDS.items() if need in needs)
    return name, miner.headline(), asked, miner.paper, miner.departures


def sections():
    yield "# Reference\n\nGenerated from the plugins by `python docs/make_reference.py`."
    yield (
        "## Reading options\n\nOn the command line, write `id_column` as `--id-column`,\n"
        "and give a list by repeating its singular."
    )
    yield table(["Option", "Default", "Values", "Meaning"], parameters(ReadOptions))
    for kind in KINDS:
        classes = registry().classes[kind.kind]
        ours = {name: c for name, c in classes.items() if c.__module__.startswith("biquarry_")}
        if ours:
            yield f"## {kind.plural.capitalize()}"
        if kind.kind == "miner":
            header = ["Miner", "Finds", "Needs", "Paper", "Departures"]
            yield table(header, [overview(*item) for item in sorted(ours.items())])
        for name, plugin in sorted(ours.items()):
            yield f"### {name}\n\n{about(plugin)}"
            if rows := parameters(plugin):
                yield table(["Parameter", "Default", "Values", "Meaning"], rows)
            if measures := getattr(plugin, "measures", None):
                yield table(
                    ["Measure", "Better", "Meaning"], [(m, *d) for m, d in measures.items()]
                )


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text("\n\n".join(sections()) + "\n", "utf-8")
