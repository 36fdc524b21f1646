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

from biquarry.model.activity import weighted_means
from biquarry.model.analysis import AnalysisResult
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation, Measure
from biquarry.model.figure import Figure
from biquarry.model.findings import Findings
from biquarry.model.levels import Levels
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.model.run import Run
from biquarry.model.table import Matrix, Table
from biquarry.plugin.base import Plugin
from biquarry.plugin.options import ReadOptions


class Needs(Flag):
    """What a miner asks of its data. The core supplies it, or refuses with the reason.

    Examples
    --------
    >>> bq.Needs.CENTRED in bq.miner("rap").requirements()
    True
    """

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
    SPARSE = auto()
    """Sparse data as they are, through `data.matrix`. Other miners get them dense."""
    UNADJUSTED = auto()
    """Counts as counts, and no effect of `data.design` removed, since it models both itself."""


SEES_SAMPLES = Needs.LABELS | Needs.SAMPLE_INFO


class Miner(Plugin):
    """Finds patterns in a matrix. A subclass has a `name`, its parameters as fields, and `mine`.

    Examples
    --------
    >>> class Highest(bq.Miner):
    ...     name = "highest"
    ...     def mine(self, data, run):
    ...         return [bq.Pattern(data.genes[data.values.mean(axis=1) > 2], data.conditions)]
    >>> data = bq.Dataset([[0.5, 1], [3, 4]], ["a", "b"], ["x", "y"])
    >>> bq.mine(data, Highest(), transform="none").patterns[0].genes
    ['b']
    """

    kind = "miner"
    plural = "miners"
    needs: ClassVar[Needs] = Needs.NOTHING
    repeatable: ClassVar[bool] = True
    """Whether it can mine other data, as the evaluators that shuffle or resample ask."""
    meanings: ClassVar[Mapping[str, str]] = {}
    """A sentence on each score and note of its patterns, for the report. A name may end in *."""

    @abstractmethod
    def mine(self, data: Dataset, run: Run) -> Iterable[Pattern] | Findings:
        """Find the patterns.

        Parameters
        ----------
        data : Dataset
            Prepared to meet the miner's `needs`, and without the truth.
        run : Run
            The random numbers, threads and progress display to use.

        Returns
        -------
        iterable of Pattern, PatternSet or Findings
            Best first.
        """

    def requirements(self) -> Needs:
        """Its `needs`, and those of a discretizer among its parameters."""
        nested = (value.requirements() for _, value in self if isinstance(value, Discretizer))
        return reduce(or_, nested, self.needs)

    def is_supervised(self) -> bool:
        """Whether the labels can shape its patterns, which they then cannot be tested against."""
        return bool(self.requirements() & SEES_SAMPLES)

    def figures(self, result: Result, data: Dataset) -> Iterable[Figure]:
        """The miner's own figures of a result, for the report and `biquarry.plot`.

        Parameters
        ----------
        result : Result
            A result of this miner.
        data : Dataset
            The data that it was mined from, prepared as for the miner.

        Returns
        -------
        iterable of Figure
            By default there are none.
        """
        return ()

    def report_tables(self, result: Result) -> Mapping[str, pd.DataFrame]:
        """The miner's own tables of a result, as the report shows them.

        Parameters
        ----------
        result : Result
            A result of this miner.

        Returns
        -------
        mapping of str to DataFrame
            Tables by their titles. What follows a title's first line is its caption. By default
            there are none.
        """
        return {}

    def score_classes(self, result: Result, data: Dataset) -> pd.DataFrame | None:
        """Score samples with the classifier that the miner learnt, if it learns one.

        Parameters
        ----------
        result : Result
            A result of this miner.
        data : Dataset
            Any samples, prepared as the result's were.

        Returns
        -------
        DataFrame or None
            Samples x classes, with the log evidence for each class. It is None, as by default, if
            the result has no classifier.
        """
        return None

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        """How strongly each sample shows each pattern.

        By default it is the mean of the pattern's genes, each times its `sign` and `weight`.

        Parameters
        ----------
        result : Result
            One of this miner's.
        data : Dataset
            Any samples, prepared as the result's were.

        Returns
        -------
        DataFrame
            Samples x patterns.
        """
        patterns, means = result.patterns, result.activities.gene_means
        scores = weighted_means(patterns, patterns.weights, data, means)
        scores.loc[data.matrix.n_observed("sample") == 0] = np.nan
        return scores.rename_axis(columns="pattern")


class Analysis(Plugin):
    """Computes tables and figures from a matrix, and no patterns.

    A subclass has a `name`, its parameters as fields, any `needs`, and `analyse`.

    Examples
    --------
    >>> class Means(bq.Analysis):
    ...     name = "means"
    ...     def analyse(self, data, run):
    ...         means = pd.DataFrame({"mean": data.matrix.means("gene")}, data.genes)
    ...         return bq.AnalysisResult({"genes": means})
    >>> data = bq.Dataset([[1, 2]], ["a"], ["x", "y"])
    >>> bq.analyse(data, Means(), transform="none").tables["genes"]["mean"].tolist()
    [1.5]
    """

    kind = "analysis"
    plural = "analyses"
    needs: ClassVar[Needs] = Needs.NOTHING
    distributes: ClassVar[bool] = False
    """Whether it works on the Dask cluster at `run.scheduler`, if there is one."""

    @abstractmethod
    def analyse(self, data: Dataset, run: Run) -> AnalysisResult:
        """Do the analysis, or raise an InputError that says why it cannot be done.

        Parameters
        ----------
        data : Dataset
            Prepared to meet `needs`, with the sample sheet. `data.raw` is as read.
        run : Run
            The random numbers, threads and progress display to use.

        Returns
        -------
        AnalysisResult
        """


class Transform(Plugin):
    """A step of preparation, which learns from one set of samples and applies that to any.

    It sees the continuous genes and `data.design`, but neither the labels nor the truth.

    Examples
    --------
    >>> class Median(bq.Transform):
    ...     name = "median"
    ...     def fit(self, data):
    ...         return data.to_frame().median(axis=1)
    ...     def apply(self, data, learnt):
    ...         return data.with_values(data.values - learnt.to_numpy()[:, None])
    >>> data = bq.Dataset([[1, 2, 9]], ["a"], ["x", "y", "z"])
    >>> bq.mine(data, "random", transform=[Median()]).fitted["median"].tolist()
    [2.0]
    """

    kind = "transform"
    plural = "transforms"

    def fit(self, data: Dataset) -> pd.Series | pd.DataFrame | None:
        """Learn what the step needs to know. The result stores it.

        Parameters
        ----------
        data : Dataset
            As the steps before this one left them.

        Returns
        -------
        Series, DataFrame or None
            Numbers indexed by gene, or None if there is nothing to learn.
        """
        return None

    @abstractmethod
    def apply(self, data: Dataset, learnt: Any) -> Dataset:
        """Change the values, or leave out genes or samples. No sample may affect another.

        Parameters
        ----------
        data : Dataset
            The samples that it was fitted to, or new ones.
        learnt : Series, DataFrame or None
            What `fit` returned, for the genes of `data` and in their order.

        Returns
        -------
        Dataset
            `data` itself if there is nothing to do. Such a step is not recorded.
        """

    def summary(self, before: Dataset, after: Dataset) -> str:
        """What it did, as a phrase for the line that tells the user of the preparation.

        Parameters
        ----------
        before, after : Dataset
            The data before and after this step.

        Returns
        -------
        str
            By default, "applied" and the name of the step.
        """
        return f"applied {self.name}"


class Discretizer(Plugin):
    """Cuts values into named levels. A subclass has a `name`, its parameters, and `discretize`.

    Examples
    --------
    >>> data = bq.Dataset([[-2, 0, 2]], ["a"], ["x", "y", "z"])
    >>> bq.discretizer("zscore").discretize(data).to_frame(data).loc["a"].tolist()
    ['low', '', 'high']
    """

    kind = "discretizer"
    plural = "discretizers"

    @abstractmethod
    def discretize(self, data: Dataset) -> Levels:
        """Assign the values to levels.

        Parameters
        ----------
        data : Dataset
            The values to cut into levels.

        Returns
        -------
        Levels
            A level for each entry of the matrix. A missing value has none.
        """

    def requirements(self) -> Needs:
        """What a miner that uses it needs as well."""
        return Needs.NOTHING


class Evaluator(Plugin):
    """Judges any miner's result. A subclass has a `name`, its `measures`, and `evaluate`.

    Examples
    --------
    >>> class Size(bq.Evaluator):
    ...     name = "size"
    ...     measures = {"genes": bq.Measure("neither", "The most genes in a pattern.")}
    ...     def evaluate(self, result, data, run):
    ...         return bq.Evaluation({"genes": result.patterns.n_genes.max(initial=0)})
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.evaluate(bq.mine(data, "random"), data, Size()).summary
    {'genes': 50.0}
    """

    kind = "evaluator"
    plural = "evaluators"
    measures: ClassVar[Mapping[str, Measure]] = {}
    """The first that has a direction is the one that an experiment ranks by."""
    meanings: ClassVar[Mapping[str, str]] = {}
    """A sentence on each of its `pattern_columns`, for the report."""
    judges: ClassVar[bool] = True
    """False for one that only describes, and so ranks miners only if nothing else does."""
    as_mined: ClassVar[bool] = False
    """True if it needs the values just as the miner got them, such as to mine them again, or needs
    no values. Otherwise it gets the same values for every miner: centred, and with their gaps."""

    @abstractmethod
    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        """Score a result, or raise NotApplicable with the reason.

        Parameters
        ----------
        result : Result
            Its patterns' positions are those of `data`.
        data : Dataset
            Prepared, with the labels and the truth. `data.raw` is as read.
        run : Run
            The random numbers, threads and progress display to use.

        Returns
        -------
        Evaluation
        """

    def pattern_columns(self, evaluation: Evaluation) -> pd.DataFrame:
        """The columns that it adds to the table of patterns, in the terminal and the report.

        Parameters
        ----------
        evaluation : Evaluation
            What `evaluate` returned.

        Returns
        -------
        DataFrame
            Indexed by the patterns' numbers. By default, all of `evaluation.per_pattern`.
        """
        return evaluation.per_pattern

    def pattern_details(self, evaluation: Evaluation) -> Mapping[str, pd.DataFrame]:
        """Tables from which the report shows, under each pattern, that pattern's rows.

        Parameters
        ----------
        evaluation : Evaluation
            What `evaluate` returned.

        Returns
        -------
        mapping of str to DataFrame
            Tables by their titles, each with a column `pattern` that holds a pattern's number. By
            default there are none.
        """
        return {}

    def figures(self, evaluation: Evaluation, result: Result) -> Iterable[Figure]:
        """Its own figures of an evaluation, for the report and `biquarry.plot`.

        Parameters
        ----------
        evaluation : Evaluation
            What `evaluate` returned.
        result : Result
            The result that was evaluated.

        Returns
        -------
        iterable of Figure
            By default there are none.
        """
        return ()

    def check(self, data: Dataset) -> None:
        """Raise what `evaluate` would about its own inputs, before time is spent on mining.

        Parameters
        ----------
        data : Dataset
            The data that are about to be mined.

        Raises
        ------
        InputError or NotApplicable
            If an input is faulty or absent. By default, nothing is checked.
        """


class Source(Plugin):
    """Generates or fetches data. A subclass has a `name`, its parameters, and `load`.

    Examples
    --------
    >>> bq.source("planted", n_genes=400).load(bq.Run(seed=1)).values.shape
    (400, 100)
    """

    kind = "source"
    plural = "sources"
    pure: ClassVar[bool] = False
    """Whether its parameters and the seed settle the data, so a cached run needs no new draw."""

    @abstractmethod
    def load(self, run: Run) -> Dataset:
        """Generate or fetch the data.

        Parameters
        ----------
        run : Run
            The random numbers, threads and progress display to use.

        Returns
        -------
        Dataset
            The data, with their truth if it is known.
        """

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
    """Opens one kind of file. The core turns what it returns into a Dataset.

    Examples
    --------
    >>> class Npy(bq.Reader):
    ...     name, suffixes = "npy", (".npy",)
    ...     def read(self, path, options):
    ...         values = np.load(path)
    ...         genes, samples = (pd.DataFrame(index=range(n)) for n in values.shape)
    ...         return bq.Matrix(values, genes, samples)
    >>> from pathlib import Path
    >>> Npy().recognises(Path("counts.npy"))
    True
    """

    kind = "reader"
    plural = "readers"
    suffixes: ClassVar[tuple[str, ...]] = ()
    """The endings of the file names that it reads, in lower case and without a .gz."""
    is_fallback: ClassVar[bool] = False
    takes: ClassVar[tuple[str, ...] | None] = None
    """Which of the options sheet, layer, files and quantity it uses. If it says, the others are
    refused, and so are the options for tables if it returns a Matrix."""

    def recognises(self, path: Path) -> bool:
        """Whether this reader can read a file.

        Parameters
        ----------
        path : Path
            The file to be read.

        Returns
        -------
        bool
            By default, whether its name ends in one of `suffixes`, ignoring case and any suffix of
            compression.
        """
        return plain_name(path).endswith(self.suffixes)

    @abstractmethod
    def read(self, path: Path, options: ReadOptions) -> Table | Matrix:
        """Read a file, or raise an InputError that says what is wrong with it.

        Parameters
        ----------
        path : Path
            The file to read.
        options : ReadOptions
            The user's options. Call `options.check_size` before allocating a matrix.

        Returns
        -------
        Table or Matrix
            A Table if the core is to work out which columns hold ids, annotations and measurements,
            or a Matrix if the format settles that.
        """


def plain_name(path: Path) -> str:
    """A file's name in lower case, without the suffix of its compression."""
    return re.sub(r"\.(gz|bz2|zst)$", "", path.name.lower())
