"""Hasse diagrams as networkx graphs."""

import gc

from biquarry.kit.closed_sets import covering_pairs
from biquarry.model.result import Graph, SetOrder
from biquarry.model.run import Run


def hasse_diagram(order: SetOrder) -> Graph:
    """Nodes are the sets' numbers. An edge leads from a set to each smallest superset."""
    import networkx as nx

    lower, upper = covering_pairs(order.sets, Run()).T.tolist()
    graph: Graph = nx.DiGraph()
    was_collecting = gc.isenabled()
    gc.disable()  # it would scan the growing graph again and again, and find nothing
    try:
        graph.add_nodes_from(range(len(order.sets)))
        graph.add_edges_from(zip(lower, upper, strict=True))
    finally:
        if was_collecting:
            gc.enable()
    return graph
