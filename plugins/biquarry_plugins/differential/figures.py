"""The volcano plot and the MA plot."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Figure, plot

_NAMED = 12  # genes at most
_APART = 0.22, 0.045  # the room for a name, as shares of the axes' width and height


def figures_of(genes: pd.DataFrame, fdr: float, change: str) -> list[Figure]:
    fold = genes["logFC"].rename(f"log2 fold change: {plot.short(change, 60)}")
    surprise = (-np.log10(genes["p"].clip(lower=1e-300))).rename("-log10 p")
    level = genes["mean"].rename("mean log2 expression")
    caption = f"A dot is a gene. The coloured ones have an adjusted p of at most {fdr:g}."
    draw = partial(_draw, genes, fdr)
    return [
        Figure("volcano", "Volcano plot", partial(draw, fold, surprise), caption, (6, 4.4)),
        Figure("ma", "MA plot", partial(draw, level, fold), caption, (6, 4.4)),
    ]


def _draw(genes: pd.DataFrame, fdr: float, x: pd.Series, y: pd.Series, ax: Any) -> None:
    is_changed = genes["p_adjusted"] <= fdr
    groups = {
        "other": (~is_changed, "0.7"),
        "down": (is_changed & (genes["logFC"] < 0), plot.COLOURS[0]),
        "up": (is_changed & (genes["logFC"] > 0), plot.COLOURS[1]),
    }
    dots = [
        ax.plot(x[is_own], y[is_own], ".", markersize=3, color=colour, rasterized=True)[0]
        for is_own, colour in groups.values()
    ]
    names = [f"{is_own.sum():,} {name}" for name, (is_own, _) in groups.items()]
    plot.legend(ax, dots[::-1], names[::-1])
    ax.set(xlabel=x.name, ylabel=y.name)
    ax.margins(0.08)
    _name_the_first(ax, genes[is_changed].head(4 * _NAMED), x, y)


def _name_the_first(ax: Any, genes: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    """Name the most significant genes, except where a name would cover another."""
    room = np.array([np.ptp(x.to_numpy()), np.ptp(y.to_numpy())]) * _APART
    names, taken = genes.get("symbol", genes.index.to_series()), list[Any]()
    for gene, name in zip(names.index, names, strict=True):
        place = np.array([x[gene], y[gene]])
        if len(taken) < _NAMED and not any((abs(place - other) < room).all() for other in taken):
            taken.append(place)
            text = plot.short(gene if pd.isna(name) else name, 18)
            ax.annotate(
                text, place, (0, 3), textcoords="offset points", ha="center", va="bottom", size=7
            )
