"""Parallel coordinates with the density of their lines as a height (Streit et al. 2006)."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from biquarry.model.arrays import Floats
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.report.blocks import Blocks, thinned
from biquarry.report.style import COLOURS, MOST_LABELS, SEQUENTIAL, drawing, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_FOR_DENSITY = 30  # lines; fewer are drawn as they are
_MOST_LINES = 20_000


def parallel(
    result: Result,
    data: Dataset,
    pattern: int | Pattern | None = 0,
    ax: "Axes | None" = None,
    *,
    view: Literal["3d", "flat"] = "3d",
    lines: Literal["genes", "samples"] = "genes",
    height: Literal["share", "log"] = "share",
    steps: int = 8,
    bins: int = 64,
    smooth: float = 1,
) -> "Axes":
    """The density of a pattern's genes over parallel axes, one for each condition.

    Each gene is standardised and multiplied by its sign, so a good module is one narrow ridge. The
    humps between the axes come from interpolating, and are no structure. Of over 40 axes an even
    sample is drawn, and under 30 lines are drawn as lines.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    pattern : int, Pattern or None
        One of the result's patterns, or its number. None draws all genes.
    ax : Axes, optional
        The axes to draw on. For the 3D view, flat ones are replaced in their place.
    view : {"3d", "flat"}
        A surface, or filled contours.
    lines : {"genes", "samples"}
        With samples as the lines, the axes are genes, each on its own scale.
    height : {"share", "log"}
        The share of the lines, or log(1 + count), which shows rare groups.
    steps, bins : int
        The columns between two axes, and the bins along one.
    smooth : float
        The standard deviation of the Gaussian that smooths along the values, in bins.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> bq.plot.parallel(bq.mine(data, "random"), data, 0).get_zlabel()
    'share of the genes'
    """
    choices = {view: ("3d", "flat"), lines: ("genes", "samples"), height: ("share", "log")}
    for given, known in choices.items():
        if given not in known:
            raise InputError(f"Choose {known[0]!r} or {known[1]!r}, not {given!r}.")
    if min(steps, bins - 1) < 1 or smooth < 0:
        raise InputError("It takes at least 1 step and 2 bins, and smooth cannot be negative.")
    blocks, number = (
        (Blocks(result, data), None) if pattern is None else Blocks.up_to(result, data, pattern)
    )
    table, n_inside = (
        _gene_lines(blocks, number) if lines == "genes" else _sample_lines(blocks, number)
    )
    if table.shape[1] < 2 or not table.count().any():
        raise InputError("Parallel coordinates need values on two or more axes.")
    values = table.to_numpy()
    low, high = np.nanquantile(values, [0.005, 0.995]) if lines == "genes" else (0, 1)
    low, high = (low, high) if low < high else (low - 1, high + 1)
    with drawing(ax, (8, 5) if view == "3d" else (7.5, 3.6)) as given_axes:
        axes: Any = given_axes
        if len(values) < FEWEST_FOR_DENSITY:
            axes.plot(values.T, color=COLOURS[0], linewidth=0.8, alpha=0.6)
        else:
            counts = line_counts(values, (low, high), steps, bins, smooth)
            heights = np.log1p(counts) if height == "log" else counts / counts.sum(axis=0).clip(1)
            label = f"log(1 + {lines})" if height == "log" else f"share of the {lines}"
            middles = low + (np.arange(bins) + 0.5) * (high - low) / bins
            x, y = np.meshgrid(np.arange(len(counts.T)) / steps, middles)
            axes = (_surface if view == "3d" else _contours)(axes, x, y, heights, label)
        _label_axes(axes, table.columns, n_inside, lines)
    drawn: Axes = axes
    return drawn


def line_counts(
    values: Floats, extent: tuple[float, float], steps: int, bins: int, smooth: float
) -> Floats:
    """Bins x columns: how many of the lines, which are rows, pass each point."""
    from scipy.ndimage import gaussian_filter1d

    places = (values.clip(*extent) - extent[0]) * (bins / (extent[1] - extent[0]))
    counts = np.zeros((bins, (values.shape[1] - 1) * steps + 1))
    for column in range(len(counts.T)):
        axis, step = divmod(column, steps)
        at = places[:, axis]
        at = at + (places[:, axis + 1] - at) * (step / steps) if step else at
        counts[:, column] = np.bincount(at[~np.isnan(at)].astype(int).clip(0, bins - 1), None, bins)
    return gaussian_filter1d(counts, smooth, axis=0) if smooth else counts


def _gene_lines(blocks: Blocks, number: int | None) -> tuple[pd.DataFrame, int]:
    """Genes x conditions in the heatmap's order, and how many of those are the pattern's."""
    data, n_inside = blocks.data, 0
    rows, columns = (
        thinned(np.arange(len(data.genes)), _MOST_LINES),
        np.arange(len(data.conditions)),
    )
    signs: Floats = np.ones(len(rows))
    if number is not None:
        block = blocks.block(number, _MOST_LINES)
        rows, columns, signs, n_inside = block.rows, block.columns, block.signs, block.n_inside
    some = data.matrix.take(rows, slice(None))
    spreads = np.sqrt(some.variances("gene"))
    # Each side gets its share of the axes, but a small pattern's conditions do not vanish.
    n_own = min(n_inside, max(MOST_LABELS // 2, MOST_LABELS - (len(columns) - n_inside)))
    sides = thinned(columns[:n_inside], n_own), thinned(columns[n_inside:], MOST_LABELS - n_own)
    columns = np.sort(np.concatenate(sides)) if data.ordered else np.concatenate(sides)
    centred = some.take(slice(None), columns).dense - some.means("gene")[:, None]
    values = centred * (signs / np.where(spreads > 0, spreads, np.inf))[:, None]
    return pd.DataFrame(values, columns=data.conditions[columns]), n_own * (not data.ordered)


def _sample_lines(blocks: Blocks, number: int | None) -> tuple[pd.DataFrame, int]:
    """Samples x genes, each gene from 0 to 1. A constant one is in the middle."""
    data = blocks.data
    rows = thinned(np.arange(len(data.genes)), MOST_LABELS)
    if number is not None:
        rows = blocks.block(number, MOST_LABELS).rows
    columns = thinned(np.arange(len(data.conditions)), _MOST_LINES)
    table = pd.DataFrame(data.matrix.take(rows, columns).dense.T, columns=blocks.gene_names[rows])
    low, high = table.min().to_numpy(), table.max().to_numpy()
    return (table - (low + high) / 2) / np.where(high > low, high - low, 1) + 0.5, 0


def _surface(ax: Any, x: Floats, y: Floats, heights: Floats, label: str) -> Any:
    if ax.name != "3d":
        figure, place = ax.figure, ax.get_subplotspec() or ax.get_position().bounds
        ax.remove()
        add = figure.add_axes if isinstance(place, tuple) else figure.add_subplot
        ax = add(place, projection="3d")
    ax.plot_surface(
        x, y, heights, rstride=1, cstride=1, cmap=SEQUENTIAL, antialiased=False, rasterized=True
    )
    ax.view_init(elev=55, azim=-75)  # from high up, since ridges hide what is behind them
    ax.set_box_aspect((2.4, 1.2, 0.5), zoom=1.1)
    ax.set(zlabel=label, zlim=(0, heights.max() or 1), xlim=(0, x.max()), ylim=(y.min(), y.max()))
    ax.locator_params("z", nbins=3)
    return ax


def _contours(ax: Any, x: Floats, y: Floats, heights: Floats, label: str) -> Any:
    filled = ax.contourf(x, y, heights, 16, cmap=SEQUENTIAL)
    ax.figure.colorbar(filled, ax=ax, label=label, shrink=0.8)
    return ax


def _label_axes(ax: Any, names: pd.Index, n_inside: int, lines: str) -> None:
    labels = [short(name, 20) for name in names]
    ax.set_xticks(range(len(names)), labels, rotation=90, fontsize=6, parse_math=False)
    ax.set_ylabel("signed z-score" if lines == "genes" else "place in the gene's range")
    if ax.name == "3d":
        ax.tick_params("x", pad=-3)
        for label in ax.get_xticklabels():
            label.set_verticalalignment("top")
    if 0 < n_inside < len(names):
        ax.set_title(f"The first {n_inside} axes are conditions of the pattern.", fontsize=9)
        if ax.name != "3d":
            ax.axvline(n_inside - 0.5, color="0.6", linewidth=1.2)
