"""Plots of a result's activities against the sample sheet."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.api.evaluate import evaluate
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.report.blocks import Blocks
from biquarry.report.result_plots import figure
from biquarry.report.style import COLOURS, MOST_LABELS, drawing, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def traits(result: Result, data: Dataset, ax: "Axes | None" = None) -> "Axes":
    """The correlation of the first patterns with each trait. Dots mark the significant ones.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read, with a sample sheet.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.plot.traits(bq.mine(data, "random"), data).images[0].get_size()
    (30, 1)
    """
    evaluation = evaluate(result, data, defaults.TRAIT_EVALUATOR)
    if evaluation.skipped or not len(result.patterns):
        raise InputError(evaluation.skipped or "The result has no patterns.")
    return figure("traits", result, data, evaluation, ax=ax)


def activity(
    result: Result,
    data: Dataset,
    pattern: int | Pattern = 0,
    by: str | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """A pattern's activity in each sample. The samples that it names have a second colour.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    pattern : int or Pattern
        One of the result's patterns, or its number.
    by : str, optional
        The sample column to plot it against. By default the labels, or else the samples' order.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.plot.activity(bq.mine(data, "random"), data, 3).get_ylabel()
    'activity of pattern 3'
    """
    blocks = Blocks(result, data)
    number, by = blocks.number(pattern), by or data.label
    heights = blocks.result.first(number + 1).activity.iloc[:, number]
    column = (data.sample_column(by) if by else data.conditions.to_series()).reindex(heights.index)
    is_named = heights.index.isin(result.patterns[number].conditions)
    with drawing(ax, (6.0, 3.6)) as ax:
        if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
            places = column.to_numpy(float, na_value=np.nan)
        else:
            codes, names = pd.factorize(column.astype("string"), sort=bool(by))
            jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(codes)) * bool(by)
            places = np.where(codes < 0, np.nan, codes + jitter)
            labels = [short(name, 20) for name in names] if len(names) <= MOST_LABELS else []
            ax.set_xticks(range(len(labels)), labels, rotation=90 * (len(labels) > 6))
        ax.scatter(
            places, heights, s=16, c=np.where(is_named, COLOURS[1], COLOURS[0]), linewidths=0
        )
        ax.set(xlabel=by or "sample", ylabel=f"activity of pattern {number}")
    return ax
