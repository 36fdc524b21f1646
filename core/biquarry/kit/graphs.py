"""Hasse diagrams as networkx graphs."""

import gc
from dataclasses import dataclass

from biquarry.kit.closed_sets import covering_pairs
from biquarry.model.arrays import Bits
from biquarry.model.findings import Graph
from biquarry.model.run import Run


@dataclass(frozen=True, eq=False)
class SetOrder:
    """The Hasse diagram of a result's patterns, given by one set for each pattern.

    A miner puts it among the `graphs` of its Findings. Only the sets are stored, and calling it
    builds the graph, which for many patterns takes far longer than finding them.

    Parameters
    ----------
    sets : array of uint64
        Distinct sets as rows of bits, which `biquarry.kit.pack` makes.

    Examples
    --------
    >>> from biquarry import kit
    >>> order = bq.SetOrder(kit.pack([[1, 0, 0], [1, 1, 0], [1, 1, 1]]))
    >>> list(order().edges)
    [(0, 1), (1, 2)]
    """

    sets: Bits

    def __call__(self) -> Graph:
        """Nodes are the sets' numbers. An edge leads from a set to each smallest superset."""
        import networkx as nx

        lower, upper = covering_pairs(self.sets, Run()).T.tolist()
        graph: Graph = nx.DiGraph()
        was_collecting = gc.isenabled()
        gc.disable()  # it would scan the growing graph again and again, and find nothing
        try:
            graph.add_nodes_from(range(len(self.sets)))
            graph.add_edges_from(zip(lower, upper, strict=True))
        finally:
            if was_collecting:
                gc.enable()
        return graph
