"""Experiments, which run many miners on many datasets and compare them.

`planning` turns an experiment file into a checked list of runs. `results` stores, ranks and reports
the table of finished runs. `execution` does the runs, and is the only one that imports the others.
"""

from pathlib import Path

SUITES = {
    path.stem: path
    for path in sorted(Path(__file__).parent.joinpath("planning", "suites").glob("*.toml"))
}
