"""The samples on the first two axes, and their decisions when they are held out."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Figure, Result, plot


def figures_of(result: Result) -> Iterator[Figure]:
    if not len(result.patterns):
        return
    samples = result.tables["samples"]
    caption = (
        "With more genes than samples, the first axis separates any classes, even random ones. "
        "Judge it by the held-out decisions."
    )
    rng = np.random.default_rng(0)
    rows = pd.factorize(samples["label"], sort=True)[0] + rng.uniform(-0.25, 0.25, len(samples))
    by_class = pd.Series(rows, samples.index, name="class")
    x = samples["coordinate_0"].rename("axis 0")
    y = samples["coordinate_1"].rename("axis 1") if "coordinate_1" in samples else by_class
    yield Figure("axes", "SVM axes", partial(_draw, samples["label"], x, y), caption, (5.6, 3.8))
    case = result.tables["axes"]["case"].iloc[0]
    x = samples["held_out"].rename(f"held-out decision for {plot.short(case)}")
    caption = "Each sample's decision value on the first axis, fitted without that sample's fold."
    draw = partial(_draw_decisions, samples["label"], x, by_class)
    yield Figure("held-out", "Held-out decisions", draw, caption, (5.6, 3.8))


def _draw(labels: pd.Series, x: pd.Series, y: pd.Series, ax: Any) -> None:
    groups = [(name, own.index) for name, own in labels.groupby(labels)]
    dots = [
        ax.plot(x[own], y[own], linestyle="", markersize=4, **plot.look(number))[0]
        for number, (_, own) in enumerate(groups)
    ]
    plot.legend(ax, dots, [name for name, _ in groups])
    ax.set(xlabel=x.name, ylabel=y.name)
    if y.name == "class":
        ax.set_yticks([])


def _draw_decisions(labels: pd.Series, x: pd.Series, y: pd.Series, ax: Any) -> None:
    _draw(labels, x, y, ax)
    ax.axvline(0, color="0.4", linestyle=":")
