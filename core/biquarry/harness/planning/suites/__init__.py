"""Built-in experiments on generated data. Each TOML file here has all but the miners."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from biquarry.harness import SUITES
from biquarry.harness.planning.experiment import Experiment
from biquarry.model.errors import InputError, suggestion
from biquarry.plugin.interfaces import Miner
from biquarry.plugin.registry import registry

_COMMON = {
    "evaluators": [{"name": "recovery"}],
    "rank_by": "recovery.ce",
    "limits": {"seconds": 600, "memory": "8GB"},
}


def suite(
    name: str, miners: Sequence[str | dict[str, Any]] = (), seeds: Sequence[int] = (0, 1, 2)
) -> Experiment:
    """A built-in experiment for `run_experiment`.

    Miners are names, or entries as in an experiment file. By default, all that have defaults run.
    """
    if name not in SUITES:
        raise InputError(f"There is no suite {name!r}. {suggestion(name, SUITES)}")
    known = registry().classes[Miner.kind]
    listed = miners or [n for n, miner in sorted(known.items()) if miner.has_defaults()]
    entries = [{"name": miner} if isinstance(miner, str) else miner for miner in listed]
    given = tomllib.loads(SUITES[name].read_text("utf-8"))
    given = _COMMON | given | {"miners": entries, "seeds": list(seeds)}
    return Experiment.parse(given, f"suite {name!r}", Path.cwd())
