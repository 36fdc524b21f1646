"""The matrix between samples, in the order of their average-linkage tree."""

from typing import Any

import numpy as np
import pandas as pd

from biquarry import plot

_MOST_NAMES = 60


def draw_heatmap(matrix: pd.DataFrame, method: str, labels: pd.Series | None, ax: Any) -> None:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    is_distance, values = method == "euclidean", matrix.to_numpy()
    distances = squareform(values if is_distance else 1 - values, checks=False)
    tree = linkage(np.nan_to_num(distances, nan=np.nanmax(distances, initial=0)), "average")
    order = _draw_tree(ax.inset_axes((0, 1.04, 1, 0.14)), tree)
    shown = np.where(np.eye(len(values), dtype=bool), np.nan, values)[np.ix_(order, order)]
    low, high = np.nanquantile(shown, [0.005, 0.995]) if np.isfinite(shown).any() else (0, 1)
    np.fill_diagonal(shown, values.diagonal()[order])
    scale = {"vmin": low, "vmax": high, "cmap": "cividis_r" if is_distance else "cividis"}
    image = ax.imshow(shown, aspect="auto", interpolation="none", **scale)
    what = "Euclidean distance" if is_distance else f"{method.title()} correlation"
    ax.figure.colorbar(image, ax=ax, label=what, shrink=0.5, anchor=(0, 0), extend="both")
    names = [plot.short(name, 24) for name in matrix.index[order]] * (len(order) <= _MOST_NAMES)
    ax.set_xticks(range(len(names)), names, rotation=90, fontsize=6)
    ax.set_yticks(range(len(names)), names, fontsize=6)
    ax.set_xlabel(f"{len(order):,} samples")
    if labels is not None:
        plot.class_strip(ax, labels, order)


def _draw_tree(ax: Any, tree: np.ndarray) -> np.ndarray:
    """Draw a linkage with its leaves at 0, 1, 2 and so on, and return their order."""
    from matplotlib.collections import LineCollection
    from scipy.cluster.hierarchy import leaves_list

    order = leaves_list(tree)
    places, heights, forks = [*order.argsort()], [0.0] * len(order), []
    for (a, b), height in zip(tree[:, :2].astype(int), tree[:, 2], strict=True):
        xs, ys = (
            [places[a], places[a], places[b], places[b]],
            [heights[a], height, height, heights[b]],
        )
        forks.append(np.transpose([xs, ys]))
        places.append((places[a] + places[b]) / 2)
        heights.append(height)
    ax.add_collection(LineCollection(forks, colors="0.2", linewidths=0.6))
    ax.set(xlim=(-0.5, len(order) - 0.5), ylim=(0, 1.02 * max(heights) or 1))
    ax.set_axis_off()
    return np.asarray(order)
