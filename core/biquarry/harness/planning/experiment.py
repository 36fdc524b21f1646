"""The settings of an experiment, and the reading of its TOML file."""

import math
import tomllib
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ByteSize, Field, PrivateAttr, model_validator

from biquarry.api.preparation import PreparationOptions
from biquarry.io.reading.text import open_text
from biquarry.model.errors import InputError
from biquarry.plugin.options import ReadOptions
from biquarry.plugin.settings import Settings


class Entry(Settings):
    """What datasets, miners and evaluators have in common."""

    params: dict[str, Any] = {}
    alias: str | None = Field(default=None, description="The name to use in tables.")


class GridEntry(Entry):
    """An entry that stands for every combination of the values in its grid."""

    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}

    @model_validator(mode="after")
    def _no_key_twice(self) -> Self:
        if both := self.params.keys() & self.grid.keys():
            raise ValueError(f"{min(both)!r} is in both params and grid; keep one")
        return self

    @property
    def n_points(self) -> int:
        return math.prod(len(values) for values in self.grid.values())

    def points(self) -> list[dict[str, Any]]:
        """Every combination of the values in the grid. Without a grid, one empty combination."""
        return [dict(zip(self.grid, point, strict=True)) for point in product(*self.grid.values())]


class DatasetEntry(GridEntry, ReadOptions, PreparationOptions):
    """A file with its reading options, or a source with its parameters."""

    path: Path | None = None
    source: str | None = None
    split: Literal["reporting", "tuning"] = Field(
        default="reporting", description="Data for tuning choose the miners' grid points."
    )

    @property
    def reading(self) -> dict[str, Any]:
        """The reading options that are given."""
        return self.model_dump(include=set(ReadOptions.model_fields), exclude_defaults=True)

    @model_validator(mode="after")
    def _file_or_source(self) -> Self:
        if (self.path is None) == (self.source is None):
            raise ValueError("give either path or source")
        if self.path and (self.params or self.grid):
            raise ValueError("params and grid belong to a source, not to a path")
        if self.source and self.reading:
            raise ValueError(f"{min(self.reading)} belongs to a path, not to a source")
        return self


class MinerEntry(GridEntry):
    name: str


class EvaluatorEntry(Entry):
    name: str


class Limits(Settings):
    """Limits on time and memory, which hold for mining and again for each evaluator."""

    seconds: float | None = Field(default=None, gt=0, description="Without compiling kernels.")
    memory: ByteSize | None = Field(
        default=None, gt=0, description='The worker with its children, such as "8GB".'
    )
    runs: int = Field(default=100_000, ge=1, description="Refuse a larger experiment.")


class Experiment(Settings):
    """Every miner runs on every dataset with every seed, and every evaluator scores each run."""

    datasets: list[DatasetEntry] = Field(min_length=1)
    miners: list[MinerEntry] = Field(min_length=1)
    evaluators: list[EvaluatorEntry] = []
    seeds: list[Annotated[int, Field(ge=0)]] = Field(default=[0], min_length=1)
    plugins: list[Path] = []
    limits: Limits = Limits()
    rank_by: str | Annotated[list[str], Field(min_length=1)] | None = Field(
        default=None, description="A measure, such as recovery.ce, or several."
    )
    _base: Path = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._base = (context or {}).get("base") or Path.cwd()

    @property
    def base(self) -> Path:
        """The folder that the paths among plugins' parameters are relative to."""
        return self._base

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds has a value twice")
        if all(dataset.split == "tuning" for dataset in self.datasets):
            raise ValueError("every dataset is for tuning, so none is left to report on")
        n_datasets, n_miners = (sum(e.n_points for e in es) for es in (self.datasets, self.miners))
        if (n_runs := n_datasets * n_miners * len(self.seeds)) > self.limits.runs:
            raise ValueError(
                f"it has {n_runs:,} runs, and the limit is {self.limits.runs:,}. "
                f"Raise it with limits = {{ runs = {n_runs} }}"
            )
        return self


def read_experiment(path: Path) -> Experiment:
    """Parse and check a TOML file."""
    with open_text(path) as text:
        try:
            given = tomllib.loads(text.read())
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None
    return Experiment.parse(given, str(path), base=path.parent)
