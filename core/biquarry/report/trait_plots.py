"""Plots of a result's activities against the sample sheet."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.api.evaluate import evaluate
from biquarry.kit.profiles import standardised
from biquarry.model.arrays import Floats, Mask
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, suggestion
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.model.text import as_text
from biquarry.report.blocks import Blocks
from biquarry.report.result_plots import figure
from biquarry.report.sheet import OVERVIEW_PATTERNS, are_ids, overview_order, sheet_of, typed
from biquarry.report.style import (
    CLASS_COLOURS,
    COLOURS,
    DARK,
    DIVERGING,
    LIGHT,
    SEQUENTIAL,
    drawing,
    legend,
    name_some,
    short,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def traits(result: Result, data: Dataset, ax: "Axes | None" = None) -> "Axes":
    """The correlation of the first patterns with each trait. The significant ones are printed.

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
    """A pattern's activity in each sample. Those that it names are dark, and the others light.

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
    blocks, number = Blocks.up_to(result, data, pattern)
    with drawing(ax, (6.5, 3.8)) as ax:
        _dots(ax, blocks.data, blocks.activity[number], by, blocks.inside(number))
        ax.set_ylabel(f"activity of pattern {number}")
    return ax


def gene(
    result: Result, data: Dataset, name: str, by: str | None = None, ax: "Axes | None" = None
) -> "Axes":
    """One gene's prepared values in each sample.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    name : str
        The gene's id or symbol.
    by : str, optional
        As for `activity`.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.plot.gene(bq.mine(data, "random"), data, "g0007").get_title()
    'g0007'
    """
    blocks = Blocks(result, data)
    rows = np.flatnonzero((blocks.data.genes == name) | (blocks.gene_names == name))[:1]
    if not len(rows):
        raise InputError(f"No gene {name!r} was mined. {suggestion(name, blocks.gene_names)}")
    values = blocks.values(rows, np.arange(len(blocks.data.conditions)))[0]
    with drawing(ax, (6.5, 3.8)) as ax:
        _dots(ax, blocks.data, values, by, np.ones(len(values), bool))
        ax.set(ylabel=blocks.unit, title=name)
    return ax


def _dots(ax: "Axes", data: Dataset, heights: Floats, by: str | None, is_own: Mask) -> None:
    """A dot for each sample, and a bar at the median of each class."""
    by = by or data.label
    column = typed(data.sample_column(by)) if by else pd.Series(np.arange(len(heights)))
    places: Any = column.to_numpy()
    if not by:
        name_some(ax.xaxis, data.conditions, rotation=90)
    elif column.dtype == "category":
        codes, names = column.cat.codes.to_numpy(), column.cat.categories
        places = codes + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes))
        places[codes < 0] = np.nan
        medians = pd.Series(heights).groupby(codes).median().loc[0:]
        ax.hlines(medians, medians.index - 0.35, medians.index + 0.35, color=DARK)
        name_some(ax.xaxis, names, rotation=90 * (len(names) > 4))
    style: Any = {"s": np.clip(8000 / len(heights), 1, 16), "rasterized": len(heights) > 5000}
    dots = [
        ax.scatter(places[side], heights[side], c=colour, linewidths=0, **style)
        for side, colour in ((~is_own, LIGHT), (is_own, DARK))
    ]
    if not is_own.all():
        legend(ax, dots[::-1], ["in the pattern", "other"])
    ax.set_xlabel(by or "sample")


def activities(result: Result, data: Dataset, ax: "Axes | None" = None) -> "Axes":
    """The first 40 patterns' activities in up to 500 samples, above the sample sheet's columns.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.plot.activities(bq.mine(data, "random"), data).images[0].get_size()
    (40, 100)
    """
    if not len(result.patterns):
        raise InputError("The result has no patterns.")
    blocks = Blocks(result.first(OVERVIEW_PATTERNS), data)
    order = overview_order(blocks, np.arange(len(blocks.data.conditions)))
    columns = [column for _, column in sheet_of(blocks.data).items() if not are_ids(column)]
    z = standardised(blocks.activity[:, order])
    names = [f"{number}: {blocks.hubs(number, 2)}" for number in range(len(z))]
    with drawing(ax, (10, 2.4 + 0.15 * (len(z) + len(columns)))) as ax:
        cells: Any = {"aspect": "auto", "interpolation": "none"}
        image = ax.imshow(z, cmap=DIVERGING, vmin=-3, vmax=3, **cells)
        bar: Any = {
            "location": "top",
            "shrink": 0.3,
            "anchor": (1, 0),
            "fraction": 0.04,
            "pad": 0.01,
        }
        ax.figure.colorbar(image, ax=ax, label="activity, as a z-score", extend="both", **bar)
        for row, column in enumerate(columns, len(z)):
            extent = -0.5, len(order) - 0.5, row + 0.45, row - 0.35
            ax.imshow(_colours_of(column)[None, order], extent=extent, **cells)
            _key(ax, column, row)
        ax.set_ylabel("pattern, with its hub genes (↓: low where the activity is high)")
        ax.set_ylim(len(z) + len(columns) - 0.5, -0.5)
        name_some(ax.yaxis, [*names, *(column.name for column in columns)], 100)
        name_some(ax.xaxis, blocks.data.conditions[order], rotation=90)
    return ax


def _colours_of(column: pd.Series) -> Floats:
    """A colour for each sample. A gap is transparent."""
    from matplotlib import colormaps
    from matplotlib.colors import to_rgba_array

    if column.dtype != "category":
        shares = (column - column.min()) / (column.max() - column.min())
        return np.asarray(colormaps[SEQUENTIAL](shares.to_numpy()))
    codes = column.cat.codes.to_numpy()
    colours = to_rgba_array(CLASS_COLOURS)[codes % len(CLASS_COLOURS)]
    return np.where((codes >= 0)[:, None], colours, 0)


def _key(ax: "Axes", column: pd.Series, row: int) -> None:
    """To the right of a strip: its classes in their colours, or the range of its numbers."""
    if column.dtype != "category":
        words = [(f"{as_text(column.min())} (dark) to {as_text(column.max())} (light)", DARK)]
    elif len(levels := column.cat.categories) > len(COLOURS):
        words = [(f"{len(levels):,} classes", DARK)]
    else:
        words = [(short(level, 14), colour) for level, colour in zip(levels, COLOURS, strict=False)]
    beside: Any = ax.get_yaxis_transform()
    for place, (word, colour) in enumerate(words):
        style: Any = {"textcoords": "offset points", "va": "center", "size": 7, "color": colour}
        beside = ax.annotate(word, (1, 0.5 if place else row), (4, 0), xycoords=beside, **style)
