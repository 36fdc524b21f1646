"""Plots of one result. Each draws on the given axes or on new ones, and returns them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from biquarry.api.again import miner_class_of, miner_of
from biquarry.api.load import with_its_data
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, suggestion
from biquarry.model.evaluation import Evaluation
from biquarry.model.figure import Figure
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Evaluator
from biquarry.plugin.registry import registry
from biquarry.report.blocks import MOST_GENES, Block, Blocks
from biquarry.report.style import (
    DARK,
    DIVERGING,
    LIGHT,
    MISSING,
    class_strip,
    drawing,
    name_some,
    short,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 200


def heatmap(
    result: Result,
    data: Dataset,
    pattern: int | Pattern = 0,
    ax: "Axes | None" = None,
    *,
    genes: int = MOST_GENES,
) -> "Axes":
    """A pattern's genes in its conditions, then in the others. Dots mark tolerated errors.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    pattern : int or Pattern
        One of the result's patterns, or its number.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.
    genes : int
        The most genes to draw, the strongest first. Up to 60 are all named.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> result = bq.mine(data, "random")
    >>> bq.plot.heatmap(result, data, 0).get_ylabel()
    'the 40 strongest of 50 genes'
    """
    from matplotlib import colormaps

    blocks, number = Blocks.up_to(result, data, pattern)
    block, n_genes = blocks.block(number, max(genes, 1)), blocks.patterns.n_genes[number]
    with drawing(ax, (8, 6)) as ax:
        colours = colormaps[DIVERGING].with_extremes(bad=MISSING)
        scale: Any = {"vmin": -block.limit, "vmax": block.limit, "cmap": colours}
        image = ax.imshow(block.values, aspect="auto", interpolation="none", **scale)
        bar: Any = {"shrink": 0.5, "anchor": (0, 0), "extend": "both"}
        ax.figure.colorbar(image, ax=ax, label=blocks.unit, **bar)
        size = min(6, (250 / max(block.values.shape)) ** 2)
        down, across = np.nonzero(block.errors)
        ax.scatter(across, down, s=size, c="black", linewidths=0)
        name_some(ax.yaxis, blocks.gene_names[block.rows])
        if block.signs[0] != block.signs[-1]:
            ax.axhline(np.sum(block.signs > 0) - 0.5, color="white", linewidth=2.5)
        some = f"the {len(block.rows):,} strongest of " * bool(len(block.rows) < n_genes)
        ax.set_ylabel(f"{some}{n_genes:,} genes")
        _label_conditions(ax, blocks, block, number)
    return ax


def profile(
    result: Result, data: Dataset, pattern: int | Pattern = 0, ax: "Axes | None" = None
) -> "Axes":
    """A line for each of a pattern's 200 strongest genes. Those of sign -1 are light grey.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    pattern : int or Pattern
        One of the result's patterns, or its number.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> result = bq.mine(data, "random")
    >>> bq.plot.profile(result, data, 0).get_xlabel()
    "the pattern's 15 conditions | 85 others"
    """
    blocks, number = Blocks.up_to(result, data, pattern)
    block = blocks.block(number, _MOST_LINES)
    with drawing(ax, (8, 4)) as ax:
        alpha = float(np.clip(8 / len(block.rows), 0.15, 0.8))
        for values, sign in zip(block.values, block.signs, strict=True):
            ax.plot(values, color=DARK if sign > 0 else LIGHT, linewidth=0.7, alpha=alpha)
        count = f"{len(block.rows):,} of {blocks.patterns.n_genes[number]:,} genes"
        ax.set(ylabel=f"{blocks.unit}\n({count})", xlim=(-0.5, len(block.columns) - 0.5))
        _label_conditions(ax, blocks, block, number)
    return ax


def _label_conditions(ax: "Axes", blocks: Blocks, block: Block, number: int) -> None:
    name_some(ax.xaxis, blocks.data.conditions[block.columns], rotation=90)
    n_own, n_all = blocks.patterns.n_conditions[number], len(blocks.data.conditions)
    others = f" | {n_all - n_own:,} others" * bool(n_own < n_all)
    drawn = f" ({len(block.columns):,} are drawn)" * (len(block.columns) < n_all)
    ax.set_xlabel(f"the pattern's {n_own:,} conditions{others}{drawn}")
    ax.set_title(f"Pattern {number}: {short(blocks.hubs(number, 3))}", y=1.04)
    if others:
        ax.axvline(block.n_inside - 0.5, color="black", linewidth=1.2)
    if blocks.labels is not None:
        class_strip(ax, blocks.labels, block.columns)


def overlap(result: Result, first: int = 40, ax: "Axes | None" = None) -> "Axes":
    """What the first patterns share: genes below the diagonal, and entries above it.

    Parameters
    ----------
    result : Result
    first : int
        The number of patterns to draw.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> result = bq.mine(data, "random")
    >>> bq.plot.overlap(result, 10).images[0].get_size()
    (10, 10)
    """
    masks = result.patterns[:first].to_masks()
    genes, conditions = (mask.astype(np.float32) @ mask.T for mask in masks)
    shares = [
        both / np.minimum.outer(both.diagonal(), both.diagonal()).clip(1)
        for both in (genes, genes * conditions)
    ]
    table = np.tril(shares[0]) + np.triu(shares[1])
    np.fill_diagonal(table, np.nan)
    with drawing(ax, (4.6, 3.8)) as ax:
        image = ax.imshow(table, vmin=0, vmax=1, interpolation="none")
        ax.figure.colorbar(image, ax=ax, label="share of the smaller pattern", shrink=0.8)
        ax.set(xlabel="pattern", ylabel="pattern")
        ax.locator_params(integer=True)
    return ax


def sizes(result: Result, ax: "Axes | None" = None) -> "Axes":
    """The patterns' numbers of genes and conditions.

    Parameters
    ----------
    result : Result
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> result = bq.mine(data, "random")
    >>> bq.plot.sizes(result).get_ylabel()
    'genes'
    """
    patterns = result.patterns
    step = max(len(patterns) // 5000, 1)
    with drawing(ax, (4.6, 3.8)) as ax:
        points = patterns.n_conditions[::step], patterns.n_genes[::step]
        ax.scatter(*points, s=14, alpha=0.5, linewidths=0, rasterized=len(patterns) > 1000)
        ax.set(xlabel="conditions", ylabel="genes", xlim=0, ylim=0)
        ax.locator_params(integer=True)
    return ax


def figures(result: Result, data: Dataset, *evaluations: Evaluation) -> dict[str, Figure]:
    """The figures that the result's miner and these evaluators add.

    Parameters
    ----------
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    *evaluations : Evaluation

    Returns
    -------
    dict of str to Figure

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> result = bq.mine(data, "random")
    >>> "enriched-sets" in bq.plot.figures(result, data, bq.evaluate(result, data, "enrichment"))
    True
    """
    return {figure.name: figure for figure in plugin_figures(result, data, evaluations)}


def figure(
    name: str, result: Result, data: Dataset, *evaluations: Evaluation, ax: "Axes | None" = None
) -> "Axes":
    """Draw one of `figures`.

    Parameters
    ----------
    name : str
    result : Result
    data : Dataset
        The data that the result was mined from, as read.
    *evaluations : Evaluation
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> data = bq.source("planted").load(bq.Run())
    >>> result = bq.mine(data, "random")
    >>> enrichment = bq.evaluate(result, data, "enrichment")
    >>> bq.plot.figure("enriched-sets", result, data, enrichment).get_ylabel()
    '% of sets'
    """
    known = figures(result, data, *evaluations)
    if name not in known:
        raise InputError(f"There is no figure {name!r}. {suggestion(name, known)}")
    with drawing(ax, known[name].size) as ax:
        known[name].draw(ax)
    return ax


def plugin_figures(result: Result, data: Dataset, evaluations: Any) -> Iterator[Figure]:
    """The figures of the miner and the evaluators. A plugin that is not installed adds none."""
    if miner_class_of(result):
        with blaming(miner := miner_of(result)):
            yield from miner.figures(*with_its_data(result, data))
    for evaluation in evaluations:
        if not evaluation.skipped and (evaluator := evaluator_of(evaluation)):
            with blaming(evaluator):
                yield from evaluator.figures(evaluation, result)


def evaluator_of(evaluation: Evaluation) -> Evaluator | None:
    """The evaluator that made an evaluation, or None if that is not installed here."""
    if evaluation.evaluator not in registry().classes[Evaluator.kind]:
        return None
    return registry().create(Evaluator, evaluation.evaluator, evaluation.params)
