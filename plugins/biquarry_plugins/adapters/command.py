"""Any program as a miner."""

import os
import re
import shutil
import subprocess
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, Literal

import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from biquarry import (
    Dataset,
    Findings,
    Miner,
    Needs,
    PatternSet,
    PluginError,
    Run,
    imported_files,
    read_patterns,
)

_LAST_LINES = 5
_is_file = os.path.isfile  # unlike Path.is_file, it takes a word that is too long for a name


class Command(Miner):
    """Runs a program, such as an R script, on the prepared matrix, and reads its patterns.

    There is no shell. In the arguments, {input} stands for the matrix as tab-separated text,
    {output} for the file that the program must write, and {seed} and {threads} for the run's. It
    may write the patterns' own activities to {activity}. Any key of `options` stands for its value,
    so that a grid can vary it.
    """

    name = "command"

    command: list[str] = Field(min_length=1, description="The program and its arguments.")
    options: dict[str, Any] = Field(default={}, description="Values for further placeholders.")
    output: Literal["json", "gmt"] = Field(default="json", description="What the program writes.")
    centred: bool = Field(default=True, description="Give it values around zero.")
    complete: bool = Field(default=True, description="Fill missing values in, or leave them NA.")
    raw: bool = Field(default=False, description="Give it the values as they were read.")

    @field_validator("command", "options")
    @classmethod
    def _locate_files(cls, given: Any, info: ValidationInfo) -> Any:
        """The program runs in a folder of its own, so a file that it is given needs its path."""
        base = (info.context or {}).get("base") or Path.cwd()

        def located(word: Any) -> Any:
            return str(base / word) if isinstance(word, str) and _is_file(base / word) else word

        if isinstance(given, dict):
            return {key: located(value) for key, value in given.items()}
        is_on_path = Path(given[0]).name == given[0]
        return [given[0] if is_on_path else located(given[0]), *map(located, given[1:])]

    def files(self) -> list[Path]:
        words = map(str, [shutil.which(self.command[0]), *self.command, *self.options.values()])
        named = [Path(word) for word in words if Path(word).is_absolute() and _is_file(word)]
        return [*named, *(file for script in named for file in imported_files(script))]

    def requirements(self) -> Needs:
        if self.raw:
            return Needs.RAW | Needs.CENTRED | Needs.SPARSE
        centred = Needs.CENTRED if self.centred else Needs.NOTHING
        return centred | Needs.COMPLETE if self.complete else centred

    def mine(self, data: Dataset, run: Run) -> Findings:
        with TemporaryDirectory() as folder:
            matrix, found = Path(folder, "matrix.tsv"), Path(folder, f"patterns.{self.output}")
            given = data.raw.take(data.raw.genes.get_indexer(data.genes)) if data.raw else data
            given.to_frame().to_csv(matrix, sep="\t", na_rep="NA", lineterminator="\n")
            own = {"input": matrix, "output": found, "seed": run.seed, "threads": run.threads}
            own["activity"] = activities = Path(folder, "activity.tsv")
            self._execute({**self.options, **own}, folder)
            if not found.exists():
                raise PluginError(f"{self.command[0]} did not write the file {{output}}.")
            is_empty = self.output == "gmt" and not found.read_bytes().strip()
            patterns = [] if is_empty else read_patterns(found, data.conditions)
            kept = [number for number, pattern in enumerate(patterns) if pattern.genes]
            activity = _activity(activities, len(patterns))[kept] if activities.exists() else None
        placed = PatternSet.of([patterns[number] for number in kept], data.genes, data.conditions)
        return Findings(placed, activity=activity)

    def _execute(self, values: dict[str, Any], folder: str) -> None:
        words = [
            re.sub(r"\{(\w+)\}", lambda key: str(values.get(key[1], key[0])), word)
            for word in self.command
        ]
        with TemporaryFile("w+", errors="replace") as log:  # a pipe would wait for its children too
            try:
                status = subprocess.call(
                    words, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
            except OSError as error:
                raise PluginError(f"{words[0]} cannot be run: {error.strerror}.") from None
            if status:
                log.seek(0)
                said = " ".join(line.strip() for line in deque(log, _LAST_LINES))
                raise PluginError(f"{words[0]} ended with status {status}. {said}".strip())


def _activity(path: Path, n_patterns: int) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t", converters={0: str})
    if table.shape[1] != n_patterns + 1:
        raise PluginError("{activity} must have a column of samples, and one for each pattern.")
    return table.set_index(table.columns[0]).set_axis(range(n_patterns), axis=1)
