"""Experiments: the file, its plan, the runs and their comparison."""

from pathlib import Path

SUITES = {path.stem: path for path in sorted(Path(__file__).with_name("suites").glob("*.toml"))}
