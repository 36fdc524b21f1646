"""The module-trait table as a heatmap."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import biquarry as bq
from biquarry_evaluators.statistics import ALPHA

_MOST_PATTERNS, _MOST_TRAITS = 30, 30


def figures_of(table: pd.DataFrame) -> Iterator[bq.Figure]:
    table = table[table["pattern"] < _MOST_PATTERNS]
    if table.empty:
        return
    best = table.groupby(["trait", "level"], sort=False)["p"].min()
    shown = best.index[best.rank(method="first") <= _MOST_TRAITS]
    r, p = (
        table.pivot_table(name, "pattern", ["trait", "level"]).reindex(columns=shown)
        for name in ("r", "p_adjusted")
    )
    caption = f"The first patterns' activities. A dot marks an adjusted p under {ALPHA}."
    size = max(4.6, 2.5 + 0.22 * r.shape[1]), 2.4 + 0.16 * len(r)
    yield bq.Figure("traits", "Patterns and traits", partial(_draw, r, p), caption, size)


def _draw(r: pd.DataFrame, p: pd.DataFrame, ax: Any) -> None:
    image = ax.imshow(r, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="Pearson's r", shrink=0.6)
    down, across = np.nonzero(p.to_numpy() < ALPHA)
    ax.scatter(
        across,
        down,
        s=6,
        c=np.where(r.abs().to_numpy()[down, across] > 0.6, "white", "black"),
        linewidths=0,
    )
    labels = [bq.plot.short(" = ".join(filter(None, pair))) for pair in r.columns]
    ax.set_xticks(range(len(labels)), labels, rotation=90, fontsize=7)
    ax.set_yticks(range(len(r)), r.index, fontsize=7)
    ax.set_ylabel("pattern")
