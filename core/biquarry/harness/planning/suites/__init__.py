"""Built-in experiments on generated data. Each TOML file here lists the datasets of one."""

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
    """Make a built-in experiment on generated data, to pass to `run_experiment`.

    Parameters
    ----------
    name : str
        One of "patterns", "noise", "overlap", "number", "size" and "scale".
    miners : sequence of str or dict, optional
        Names of miners, or entries as in an experiment file. By default, every miner that has no
        required parameter runs.
    seeds : sequence of int, default (0, 1, 2)
        The data are generated anew for each seed.

    Returns
    -------
    Experiment
        The settings. The runs are scored by `recovery` and ranked by `recovery.ce`.

    Examples
    --------
    >>> experiment = bq.suite("noise", ["rap", {"name": "random", "params": {"n_patterns": 5}}])
    >>> [miner.name for miner in experiment.miners], experiment.seeds
    (['rap', 'random'], [0, 1, 2])
    """
    if name not in SUITES:
        raise InputError(f"There is no suite {name!r}. {suggestion(name, SUITES)}")
    known = registry().classes[Miner.kind]
    listed = miners or [n for n, miner in sorted(known.items()) if miner.has_defaults()]
    entries = [{"name": miner} if isinstance(miner, str) else miner for miner in listed]
    given = tomllib.loads(SUITES[name].read_text("utf-8"))
    given = _COMMON | given | {"miners": entries, "seeds": list(seeds)}
    return Experiment.parse(given, f"suite {name!r}", Path.cwd())
