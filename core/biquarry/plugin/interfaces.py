"""The interfaces that plugins implement."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from enum import Flag, auto
from functools import reduce, wraps
from operator import or_
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from biquarry.model.arrays import Floats
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation, Measure
from biquarry.model.figure import Figure
from biquarry.model.levels import Levels
from biquarry.model.pattern import Pattern
from biquarry.model.result import Findings, Result
from biquarry.model.run import Run
from biquarry.model.table import Matrix, Table
from biquarry.plugin.base import Plugin
from biquarry.plugin.options import ReadOptions


class Needs(Flag):
    """What a miner asks of its data. The core supplies it, or refuses with the reason."""

    NOTHING = 0
    CENTRED = auto()
    """Values around zero, so that a sign means up or down."""
    COMPLETE = auto()
    """No missing values."""
    LABELS = auto()
    """A class for each sample. It brings `condition_info` along."""
    SAMPLE_INFO = auto()
    """The sample sheet and the labels, if there are any. Other miners see neither."""
    RAW = auto()
    """The values as they were read, in `data.raw`, to report in the file's own units."""
    ORDERED = auto()
    """Conditions in a meaningful order, such as time."""
    MIXED = auto()
    """Categorical genes, if there are any. Other miners refuse such data."""


SEES_SAMPLES = Needs.LABELS | Needs.SAMPLE_INFO


class Miner(Plugin):
    """Finds patterns in a matrix."""

    kind = "miner"
    needs: ClassVar[Needs] = Needs.NOTHING
    repeatable: ClassVar[bool] = True
    """Whether it can mine other data, as the evaluators that shuffle or resample ask."""

    @abstractmethod
    def mine(self, data: Dataset, run: Run) -> Iterable[Pattern] | Findings:
        """The patterns of prepared data, best first."""

    def requirements(self) -> Needs:
        """Its `needs`, and those of a discretizer among its parameters."""
        nested = (value.requirements() for _, value in self if isinstance(value, Discretizer))
        return reduce(or_, nested, self.needs)

    def is_supervised(self) -> bool:
        """Whether the labels can shape its patterns, which they then cannot be tested against."""
        return bool(self.requirements() & SEES_SAMPLES)

    def figures(self, result: Result, data: Dataset) -> Iterable[Figure]:
        """Its own figures of a result on its prepared data, for the report and `biquarry.plot`."""
        return ()

    def score_classes(self, result: Result, data: Dataset) -> pd.DataFrame | None:
        """For a miner that learns a classifier: samples x classes, the log evidence for each."""
        return None

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        """How strongly each sample of prepared `data` shows each pattern: samples x patterns.

        By default the mean of the pattern's observed genes, each times its `sign` if it has one.
        """
        patterns = result.patterns
        rows = data.genes.get_indexer(patterns.genes)[patterns.gene_rows]
        signs = patterns.signs
        scores: Floats = np.full((len(data.conditions), len(patterns)), np.nan)
        for number in range(len(patterns)):
            entries = np.arange(*patterns.offsets[number : number + 2])
            entries = entries[rows[entries] >= 0]
            block = data.values[rows[entries]] * signs[entries, None]
            seen = np.count_nonzero(~np.isnan(block), axis=0)
            np.divide(np.nansum(block, axis=0), seen, out=scores[:, number], where=seen > 0)
        return pd.DataFrame(scores, data.conditions).rename_axis(columns="pattern")


class Discretizer(Plugin):
    """Cuts values into named levels."""

    kind = "discretizer"

    @abstractmethod
    def discretize(self, data: Dataset) -> Levels:
        """Each cell's level. A missing value has none."""

    def requirements(self) -> Needs:
        """What a miner that uses it needs as well."""
        return Needs.NOTHING


class Evaluator(Plugin):
    """Judges any miner's result."""

    kind = "evaluator"
    measures: ClassVar[Mapping[str, Measure]] = {}
    """The first that has a direction is the one that an experiment ranks by."""
    judges: ClassVar[bool] = True
    """False for one that only describes, and so ranks miners only if nothing else does."""

    @abstractmethod
    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        """Score a result on its prepared data, or raise NotApplicable with the reason."""

    def figures(self, evaluation: Evaluation, result: Result) -> Iterable[Figure]:
        """Its own figures of an evaluation, for the report and `biquarry.plot`."""
        return ()

    def check(self, data: Dataset) -> None:
        """Raise what `evaluate` would about its own inputs, before time is spent on mining."""


class Source(Plugin):
    """Generates or fetches data."""

    kind = "source"
    pure: ClassVar[bool] = False
    """Whether its parameters and the seed settle the data, so a cached run needs no new draw."""

    @abstractmethod
    def load(self, run: Run) -> Dataset:
        """The data, with its truth if known."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        """Make `load` record its origin, so that a stored result can get its data again."""
        if load := vars(cls).get("load"):

            @wraps(load)
            def load_with_origin(self: Source, run: Run) -> Dataset:
                origin = {"source": self.name, "params": self.params(), "seed": run.seed}
                data: Dataset = load(self, run)
                return replace(data, origin=origin)

            cls.load = load_with_origin  # type: ignore[method-assign]


class Reader(Plugin):
    """Opens one kind of file. The core turns what it returns into a Dataset."""

    kind = "reader"
    suffixes: ClassVar[tuple[str, ...]] = ()
    """The endings of the file names that it reads, in lower case and without a .gz."""
    is_fallback: ClassVar[bool] = False

    def recognises(self, path: Path) -> bool:
        """Whether the file is this reader's."""
        return plain_name(path).endswith(self.suffixes)

    @abstractmethod
    def read(self, path: Path, options: ReadOptions) -> Table | Matrix:
        """The file's cells, or its matrix if nothing is left to find out."""


def plain_name(path: Path) -> str:
    """A file's name in lower case, without the suffix of its compression."""
    return re.sub(r"\.(gz|bz2|zst)$", "", path.name.lower())
