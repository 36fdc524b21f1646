"""The module-trait table as a heatmap."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import biquarry as bq
from biquarry_evaluators.statistics import ALPHA

_MOST_PATTERNS, _MOST_TRAITS = 30, 30


def figures_of(table: pd.DataFrame, result: bq.Result) -> Iterator[bq.Figure]:
    table = table[table["pattern"] < _MOST_PATTERNS]
    if table.empty:
        return
    best = table.groupby(["trait", "level"], sort=False)["p"].min()
    shown = best.index[best.rank(method="first") <= _MOST_TRAITS]
    r, p = (
        table.pivot_table(name, "pattern", ["trait", "level"]).reindex(columns=shown)
        for name in ("r", "p_adjusted")
    )
    genes = result.first(_MOST_PATTERNS).gene_table().groupby("pattern").head(2)
    names = genes.get("symbol", genes["gene"]).fillna(genes["gene"])
    hubs = (names + np.where(genes["sign"] < 0, "↓", "")).groupby(genes["pattern"])
    r.index = pd.Index([f"{number}: {', '.join(hubs.get_group(number))}" for number in r.index])
    caption = f"The first patterns' activities. A number is an r with an adjusted p under {ALPHA}."
    size = max(5.2, 3.2 + 0.3 * r.shape[1]), 2.2 + 0.16 * len(r)
    yield bq.Figure("traits", "Patterns and traits", partial(_draw, r, p), caption, size)


def _draw(r: pd.DataFrame, p: pd.DataFrame, ax: Any) -> None:
    image = ax.imshow(r, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="Pearson's r", shrink=0.6)
    for down, across in np.argwhere(p.to_numpy() < ALPHA):
        value = r.to_numpy()[down, across]
        text, colour = f"{value:.2f}".replace("0.", "."), "white" if abs(value) > 0.6 else "black"
        ax.text(across, down, text, color=colour, size=6, ha="center", va="center", in_layout=False)
    labels = [bq.plot.short(" = ".join(filter(None, pair))) for pair in r.columns]
    ax.set_xticks(range(len(labels)), labels, rotation=90, fontsize=7)
    ax.set_yticks(range(len(r)), [bq.plot.short(name, 30) for name in r.index], fontsize=7)
    ax.set_ylabel("pattern (↓: a down gene)")
