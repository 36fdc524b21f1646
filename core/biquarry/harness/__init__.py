"""Experiments: the file, its plan, the runs and their comparison."""

from pathlib import Path

SUITES = {
    path.stem: path
    for path in sorted(Path(__file__).parent.joinpath("planning", "suites").glob("*.toml"))
}
