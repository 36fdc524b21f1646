"""Plots of a comparison. Each draws on the given axes or on new ones, and returns them."""

import json
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biquarry.model.comparison import LEVEL, Comparison, Ranking
from biquarry.model.errors import InputError, suggestion
from biquarry.model.figure import Figure
from biquarry.model.names import distinct_names
from biquarry.report.style import COLOURS, MISSING, drawing, legend, look, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MINERS, _MOST_DATASETS = 24, 60


def ranking(comparison: Comparison, which: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """Plot each miner's mean score with its 95% interval, over a dot for each case.

    The best miner is on top, and at most 24 are shown.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returns.
    which : {"untuned", "tuned"}, optional
        The ranking to show. The default is the first that the comparison has.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes with the plot.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> bq.plot.ranking(bq.compare(runs)).get_xlabel()
    'recovery.ce (higher is better)'
    """
    ranked = _ranking(comparison, which)
    table = ranked.table[:_MOST_MINERS]
    with drawing(ax, _size_for_rows(len(table))) as ax:
        cases = ranked.scores[table.index][:: max(len(ranked.scores) // 100, 1)].to_numpy()
        places = np.arange(len(table))
        ax.plot(cases.ravel(), np.tile(places, len(cases)), ".", color="0.75", markersize=4)
        ax.hlines(places, table["low"], table["high"], color=COLOURS[0], linewidth=2, zorder=3)
        ax.plot(table["mean"], places, "o", color=COLOURS[0])
        ax.set_yticks(places, [*map(short, table.index)])
        ax.set(xlabel=_axis(comparison), ylim=(len(table) - 0.5, -0.5))
    return ax


def critical_difference(
    comparison: Comparison, which: str | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Plot the miners' mean ranks as a critical difference diagram (Demsar 2006).

    A bar joins miners of which no two differ at the 5% level, by the ranking's paired tests.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returns.
    which : {"untuned", "tuned"}, optional
        The ranking to show. The default is the first that the comparison has.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes with the plot.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> bq.plot.critical_difference(bq.compare(runs)).get_xlabel()
    'mean rank'
    """
    ranked = _ranking(comparison, which)
    ranks, differ = ranked.table["rank"][:_MOST_MINERS], ranked.pairs.to_numpy() < LEVEL
    last = [
        max(b for b in range(a, len(ranks)) if not differ[a : b + 1, a : b + 1].any())
        for a in range(len(ranks))
    ]
    bars = [(a, b) for a, b in enumerate(last) if b > a and (a == 0 or b > last[a - 1])]
    top = len(bars) * 0.4 + 1
    half = -(-len(ranks) // 2)
    end = max(np.ceil(ranks.max()), 2)
    with drawing(ax, (7.5, 1.2 + 0.24 * (top + half))) as ax:
        for number, (a, b) in enumerate(bars):
            span = ranks.iloc[a] - end / 200, ranks.iloc[b] + end / 200
            ax.hlines(0.5 + 0.4 * number, *span, color=COLOURS[1], linewidth=3, zorder=3)
        for number, (name, rank) in enumerate(ranks.items()):
            is_left = number < half
            depth = top + (number if is_left else len(ranks) - 1 - number)
            edge = 1 if is_left else end
            label = f"{short(name, 30)} ({rank:.1f})"
            ax.plot([rank, rank, edge], [0, depth, depth], color="0.3", lw=0.8, clip_on=False)
            side: Any = {"ha": "right" if is_left else "left", "textcoords": "offset points"}
            ax.annotate(label, (edge, depth), (-4 if is_left else 4, 0), va="center", **side)
        ax.set(xlim=(1, end), ylim=(top + half - 0.5, 0), yticks=[])
        ax.set_xlabel("mean rank")
        ax.locator_params("x", integer=True)
        ax.xaxis.set(ticks_position="top", label_position="top")
        ax.spines[["left", "bottom"]].set_visible(False)
        ax.spines["top"].set_visible(True)
    return ax


def scores(comparison: Comparison, ax: "Axes | None" = None) -> "Axes":
    """Plot a heat map of datasets x miners, with the mean score over seeds.

    An entry is grey if no run gave a score. At most 60 datasets and 24 miners are shown.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returns.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes with the plot.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> ax = bq.plot.scores(bq.compare(runs))
    >>> len(ax.get_yticks()), len(ax.get_xticks())
    (6, 2)
    """
    from matplotlib import colormaps

    table = _score_table(comparison)
    with drawing(ax, _score_size(table)) as ax:
        colours = colormaps["Blues" if comparison.better == "higher" else "Blues_r"]
        image = ax.imshow(table, colours.with_extremes(bad=MISSING), aspect="auto")
        for (row, column), value in np.ndenumerate(table.to_numpy()):
            is_dark = np.isnan(value) or sum(image.cmap(image.norm(value))[:3]) < 1.7
            text = "n/a" if np.isnan(value) else f"{value:.{2 * (abs(value) < 10)}f}"
            ink = "white" if is_dark else "black"
            ax.text(column, row, text, ha="center", va="center", size=7, c=ink, in_layout=False)
        slant: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(table.shape[1]), [short(n, 32) for n in table.columns], **slant)
        ax.set_yticks(range(len(table)), [short(name, 56) for name in table.index])
        ax.spines[:].set_visible(False)
    return ax


def curve(comparison: Comparison, parameter: str, ax: "Axes | None" = None) -> "Axes":
    """Plot each miner's mean score, with its standard error, against a parameter of a grid.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returns.
    parameter : str
        A parameter that the grid of a dataset or of a miner varies. If both vary one of that name,
        the miner's is called "NAME (miner)".
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes with the plot.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> bq.plot.curve(bq.compare(runs), "overlap").get_xlabel()
    'overlap'
    """
    known = _grids(_scored(comparison))
    if parameter not in known:
        raise InputError(f"No grid varies {parameter!r}. {suggestion(parameter, known)}")
    column, values = known[parameter]
    runs = comparison.runs.loc[values.index]
    is_numeric = all(type(value) in (int, float) for value in values)
    values = values if is_numeric else _differences(values)
    places = values if is_numeric else pd.Series(pd.factorize(values)[0], values.index)
    lines = runs["miner" if column == "miner_grid" else "configuration"]
    names = _best_first(comparison, runs, lines)[:_MOST_MINERS]
    with drawing(ax, _size_with_legend(len(names))) as ax:
        handles = []
        for number, name in enumerate(names):
            by_case = runs["score"][lines == name].groupby([places, runs["case"]]).mean()
            points = by_case.groupby(level=0).agg(["mean", "sem"])
            dodge = 0 if is_numeric else 0.6 * ((number + 0.5) / len(names) - 0.5)
            style: Any = look(number) | {"ls": "-" if is_numeric else "", "ms": 4, "lw": 1}
            handles.append(
                ax.errorbar(points.index + dodge, points["mean"], points["sem"], **style)
            )
        if not is_numeric:
            ax.set_xticks(
                range(values.nunique()), [*map(short, values.unique())], rotation=30, ha="right"
            )
        ax.set(xlabel=parameter, ylabel=_axis(comparison))
        legend(ax, handles, names)
    return ax


def cost(comparison: Comparison, by: str = "seconds", ax: "Axes | None" = None) -> "Axes":
    """Plot each miner's mean score against its median time or memory.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returns.
    by : {"seconds", "peak_mb"}, default "seconds"
        The cost on the horizontal axis.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes with the plot.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> bq.plot.cost(bq.compare(runs), "peak_mb").get_xlabel()
    'median peak memory, MB'
    """
    from matplotlib.ticker import NullFormatter

    runs = _scored(comparison)
    if by not in ("seconds", "peak_mb"):
        raise InputError(f"A cost is seconds or peak_mb, not {by!r}.")
    names = _best_first(comparison, runs, runs["configuration"])[:_MOST_MINERS]
    costs = runs.groupby("configuration")[by].median()
    points = pd.DataFrame({by: costs, "score": _means(runs, runs["configuration"])}).loc[names]
    with drawing(ax, _size_with_legend(len(names))) as ax:
        handles = [
            ax.plot(*point, linestyle="", **look(number))[0]
            for number, point in enumerate(points.to_numpy())
        ]
        if points[by].max() > 30 * points[by].min() > 0:
            ax.set_xscale("log")
            ax.xaxis.set_major_formatter("{x:g}")
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            ax.set_xlim(0, 1.1 * np.nan_to_num(points[by].max()) or 1)
        unit = {"seconds": "seconds", "peak_mb": "peak memory, MB"}.get(by, by)
        ax.set(xlabel=f"median {unit}", ylabel=_axis(comparison))
        legend(ax, handles, names)
    return ax


def ranking_figures(comparison: Comparison, which: str) -> Iterator[Figure]:
    """The report's figures for one ranking."""
    ranked = comparison.rankings[which]
    count = min(len(ranked.table), _MOST_MINERS)
    caption = (
        "The mean with its 95% interval. A grey dot is one case. The intervals show how much the "
        "cases differ, so they may overlap where one miner wins in every case."
    )
    yield Figure(
        "ranking", "Scores", partial(ranking, comparison, which), caption, _size_for_rows(count)
    )
    if ranked.critical_difference > 0:
        caption = (
            "A bar joins miners that the paired tests cannot tell apart at the 5% level. With few "
            "cases that may be so even where the intervals are far apart."
        )
        draw = partial(critical_difference, comparison, which)
        yield Figure("ranks", "Mean ranks", draw, caption, (7.5, 1.5 + 0.2 * count))


def detail_figures(comparison: Comparison) -> Iterator[Figure]:
    """The report's figures of the scores by dataset, by grid parameter and by cost."""
    size = _size_with_legend(min(comparison.runs["configuration"].nunique(), _MOST_MINERS))
    table = _score_table(comparison)
    caption = (
        f"The mean over seeds, in {len(table)} of {comparison.runs['dataset'].nunique()} datasets."
    )
    yield Figure("scores", "Each dataset", partial(scores, comparison), caption, _score_size(table))
    caption = "The mean over the cases, with its standard error."
    for parameter in _grids(_scored(comparison)):
        draw = partial(curve, comparison, parameter)
        yield Figure(parameter, f"Over {parameter}", draw, caption, size)
    for by, title in {"seconds": "Quality and time", "peak_mb": "Quality and memory"}.items():
        yield Figure(by, title, partial(cost, comparison, by), "", size)


def _ranking(comparison: Comparison, which: str | None) -> Ranking:
    which = which or next(iter(comparison.rankings), "untuned")
    if which not in comparison.rankings:
        raise InputError(f"There is no ranking {which!r}. {suggestion(which, comparison.rankings)}")
    return comparison.rankings[which]


def _scored(comparison: Comparison) -> pd.DataFrame:
    """The runs that the ranking counts."""
    if comparison.measure is None or comparison.runs["case"].isna().all():
        raise InputError("No run has a score to plot.")
    return comparison.runs.dropna(subset="case")


def _differences(values: pd.Series) -> pd.Series:
    """The values as labels. If they are dicts, only the keys whose values differ are shown."""
    if all(isinstance(value, dict) for value in values):
        return pd.Series(distinct_names([""] * len(values), values), values.index).str.strip("()")
    return values.map(str)


def _grids(runs: pd.DataFrame) -> dict[str, tuple[str, pd.Series]]:
    """For each parameter that varies, its grid's column and the value of each run that has it."""
    grids: dict[str, tuple[str, pd.Series]] = {}
    for column in ("dataset_grid", "miner_grid"):
        points = pd.DataFrame([*map(json.loads, runs[column])], runs.index, dtype=object)
        for key, values in points.items():
            if values.dropna().map(str).nunique() > 1:
                grids[f"{key} (miner)" if key in grids else str(key)] = column, values.dropna()
    return grids


def _best_first(comparison: Comparison, runs: pd.DataFrame, names: pd.Series) -> pd.Index:
    means = _means(runs, names)
    return means.sort_values(ascending=comparison.better == "lower", kind="stable").index


def _means(runs: pd.DataFrame, names: pd.Series) -> pd.Series:
    """The mean score over the cases, as the ranking has it."""
    by_case = runs["score"].groupby([names, runs["case"]]).mean()
    return by_case.groupby(level=0).mean().mask(runs["score"].isna().groupby(names).any())


def _score_table(comparison: Comparison) -> pd.DataFrame:
    runs = _scored(comparison)
    groups = runs.groupby(["dataset", "configuration"])
    is_scored = groups[[*comparison.measures]].count().sum(axis=1) > 0
    table = groups["score"].mean().where(is_scored).unstack()
    names = _best_first(comparison, runs, runs["configuration"])[:_MOST_MINERS]
    return table.reindex(index=runs["dataset"].unique()[:_MOST_DATASETS], columns=names)


def _score_size(table: pd.DataFrame) -> tuple[float, float]:
    across, down = (max(len(short(name, 56)) for name in names) for names in table.axes)
    return 1 + 0.07 * across + 0.4 * table.shape[1], 0.7 + 0.05 * min(down, 32) + 0.24 * len(table)


def _size_for_rows(n_rows: int) -> tuple[float, float]:
    return 6.0, 0.9 + 0.26 * n_rows


def _size_with_legend(n_entries: int) -> tuple[float, float]:
    return 6.6, max(3.2, 0.5 + 0.19 * n_entries)


def _axis(comparison: Comparison) -> str:
    return f"{comparison.measure} ({comparison.better} is better)"
