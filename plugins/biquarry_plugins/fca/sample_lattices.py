"""The concept lattice of each sample, from its genes' levels and their fixed attributes."""

from typing import Any

import numpy as np
import pandas as pd

from biquarry import InputError, Levels, Run
from biquarry.kit import Concepts, Context, Mask, TooManyConcepts, covering_pairs, pack, unpack
from biquarry_plugins.fca.distances import Lattice
from biquarry_plugins.fca.level_context import joined_names


def sample_lattices(
    levels: Levels, attributes: pd.DataFrame, max_concepts: int, run: Run
) -> list[tuple[Lattice, Concepts]]:
    """Each sample's lattice, with the concepts that are its vertices."""
    masks = np.stack([levels.mask(name) for name in levels.names], axis=2)

    def lattice(column: int) -> tuple[Lattice, Concepts]:
        concepts, extents = all_concepts(masks[:, column], attributes, max_concepts)
        edges = covering_pairs(concepts.intents, Run(threads=1))
        return Lattice(pack(extents), edges), concepts

    return list(run.map(lattice, range(masks.shape[1]), "Building lattices"))


def all_concepts(
    levels: Mask, attributes: pd.DataFrame, max_concepts: int
) -> tuple[Concepts, Mask]:
    """Every concept of the table genes x (levels and attributes), and a mask concepts x genes."""
    context = Context(np.hstack([levels, attributes.to_numpy(bool)]))
    quiet = Run(threads=1)
    try:
        concepts = context.concepts(0, 0, max_concepts, quiet)
    except TooManyConcepts:
        raise InputError(
            f"A lattice has over {max_concepts:,} concepts (max_concepts). Lower max_attributes."
        ) from None
    extents = np.zeros((len(concepts.supports), len(levels)), bool)
    owners = np.repeat(np.arange(len(extents)), concepts.supports)
    extents[owners, context.extents(concepts, quiet)[1]] = True
    return concepts, extents


def lattice_graph(lattice: Lattice, concepts: Concepts, genes: pd.Index, names: list[str]) -> Any:
    """The Hasse diagram as a networkx graph whose nodes list their genes and attributes."""
    import networkx as nx

    members = joined_names(unpack(lattice.extents, len(genes)), genes, ", ")
    shared = joined_names(unpack(concepts.intents, len(names)), names, ", ")
    graph: Any = nx.DiGraph()
    graph.add_nodes_from(
        (n, {"genes": g, "attributes": a})
        for n, (g, a) in enumerate(zip(members, shared, strict=True))
    )
    graph.add_edges_from(lattice.edges.tolist())
    return graph
