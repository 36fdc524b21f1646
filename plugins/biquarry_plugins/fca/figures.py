"""Hasse diagrams, and the distances between lattices."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from biquarry import Dataset, Figure, Result, plot

MOST_NODES = 600


def comparison_figures(result: Result, groups: Dataset, group_by: list[str]) -> Iterator[Figure]:
    """The distances, their course over time if there is one, and two lattices far apart."""
    table, info = result.tables["distances"], groups.condition_info
    draw = partial(_draw_distances, table)
    yield Figure("distances", "Distances", draw, "Between every two lattices.", (5.6, 4.8))
    timed = [name for name in group_by if pd.api.types.is_numeric_dtype(info[name])][-1:]
    if timed or (groups.ordered and not group_by):
        times = info[timed[0]] if timed else pd.Series(range(len(info)), info.index, name="order")
        columns = group_by or filter(None, [groups.label])
        series = info[[name for name in columns if name not in timed]]
        names = pd.Series(["/".join(map(str, row)) for row in series.to_numpy()], info.index)
        draw = partial(_draw_course, table, times, names)
        yield Figure("course", "Over time", draw, "How far each series moves from its start.")
    for name in dict.fromkeys([table.index[0], table.iloc[0].idxmax()]):
        if len(graph := result.graphs[str(name)]) <= MOST_NODES:
            sizes = [len(graph.nodes[node]["genes"].split(", ")) for node in graph]
            caption = "A dot is a concept, and a line leads down to a subset of its genes."
            draw = partial(draw_hasse, graph, sizes, False)
            yield Figure(f"hasse {name}", f"The lattice of {name}", draw, caption, (5.6, 3.4))


def draw_hasse(graph: Any, sizes: Sequence[int], is_numbered: bool, ax: Any) -> None:
    """Layers from the general down to the specific. A node's area follows its number of genes."""
    import networkx as nx
    from matplotlib.collections import LineCollection

    places: dict[int, tuple[float, float]] = {}
    layers = [*nx.topological_generations(graph)]
    for depth, layer in enumerate(layers):
        above = {n: np.mean([places[p][0] for p in graph.predecessors(n)] or [0.5]) for n in layer}
        for number, node in enumerate(sorted(layer, key=lambda n: (above[n], n))):
            places[node] = (number + 0.5) / len(layer), -depth
    lines = [(places[upper], places[lower]) for upper, lower in graph.edges]
    ax.add_collection(LineCollection(lines, colors="0.7", linewidths=0.6, zorder=1))
    widest = max(map(len, layers))
    areas = np.array([sizes[node] for node in places]) / max(*sizes, 1)
    room = min(200, (380 / widest) ** 2)
    ax.scatter(*np.transpose([*places.values()]), s=3 + room * areas, linewidths=0, zorder=2)
    for node, place in places.items() if is_numbered and widest <= 20 else ():
        ax.annotate(str(node), place, (0, 8), textcoords="offset points", ha="center", fontsize=7)
    ax.set(xlim=(-0.02, 1.02), ylim=(0.6 - len(layers), 0.4))
    ax.set_axis_off()


def _draw_distances(distances: pd.DataFrame, ax: Any) -> None:
    image = ax.imshow(distances.to_numpy(), vmin=0, interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="distance", shrink=0.7)
    step = -(-len(distances) // 36)
    places = range(0, len(distances), step)
    names = [plot.short(n, 24) for n in distances.index]
    ax.set_xticks(places, names[::step], rotation=90, fontsize=7)
    ax.set_yticks(places, names[::step], fontsize=7)


def _draw_course(distances: pd.DataFrame, times: pd.Series, series: pd.Series, ax: Any) -> None:
    """Each series' distance from its own first lattice, against time."""
    handles, names = [], []
    for number, (name, own) in enumerate(times.groupby(series)):
        own = own.sort_values()
        start = own.index[own == own.iloc[0]]
        course = distances.loc[own.index, start].mean(axis=1).groupby(own).mean()
        handles += ax.plot(course.index, course, markersize=4, **plot.look(number))
        names.append(name)
    ax.set(xlabel=times.name, ylabel="distance from the first time point", ylim=0)
    if len(names) > 1:
        plot.legend(ax, handles, names)
