"""FMACA's curve of SR, its memberships and its rules."""

import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Figure, Result, plot
from biquarry_plugins.fmaca.report_tables import worded

_RULES = 4  # for each class


def figures_of(result: Result) -> Iterator[Figure]:
    tables = result.tables
    if len(tables.get("sr", ())) > 1:
        draw = partial(_draw_sr, tables["sr"]["sr"], result.provenance["params"]["k"])
        caption = "The genes' summed interdependence with their modes. The line marks the chosen k."
        yield Figure("sr", "Number of clusters", draw, caption, (4.6, 3.4))
    if "memberships" in tables:
        caption = "Each gene's share in each cluster, which is named by its mode."
        draw = partial(_draw_memberships, tables["memberships"])
        yield Figure("memberships", "Memberships", draw, caption, (6, 3.8))
    if len(rules := tables.get("rules", pd.DataFrame())):
        rules = rules[rules["weight"] > 0].groupby("class").head(_RULES)[:24]
    if len(rules):
        caption = "The weightiest for each class."
        draw = partial(
            _draw_rules, rules.assign(condition=worded(result, rules)), tables["classes"].index
        )
        yield Figure("rules", "Rules", draw, caption, (7, 1 + 0.3 * len(rules)))


def _draw_sr(sr: pd.Series, k: int, ax: Any) -> None:
    ax.plot(sr.index, sr, marker="o", markersize=4)
    ax.axvline(k, color="0.4", linestyle=":")
    ax.set(xlabel="k", ylabel="SR")
    ax.locator_params("x", integer=True)


def _draw_memberships(memberships: pd.DataFrame, ax: Any) -> None:
    shares = memberships.to_numpy()
    order = np.lexsort((-shares.max(axis=1), shares.argmax(axis=1)))
    image = ax.imshow(shares[order].T, aspect="auto", vmin=0, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="membership")
    step = -(-shares.shape[1] // 24)
    modes = [plot.short(mode, 24) for mode in memberships.columns[::step]]
    ax.set_yticks(range(0, shares.shape[1], step), modes, fontsize=8)
    ax.set_xlabel("genes, by cluster")


def _draw_rules(rules: pd.DataFrame, classes: pd.Index, ax: Any) -> None:
    codes = classes.sort_values().get_indexer(pd.Index(rules["class"]))
    colours = [plot.look(code)["color"] for code in codes.tolist()]
    bars = ax.barh(range(len(rules)), rules["weight"], 0.6, color=colours)
    labels = [textwrap.fill(condition, 60, max_lines=2) for condition in rules["condition"]]
    ax.set_yticks(range(len(rules)), labels, fontsize=8)
    ax.set(xlabel="weight of evidence", ylim=(len(rules) - 0.5, -0.5))
    firsts = np.unique(codes, return_index=True)[1]
    plot.legend(ax, [bars[first] for first in firsts], rules["class"].iloc[firsts])
