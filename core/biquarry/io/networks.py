"""The graphs that every result has: patterns with their hub genes, and patterns with each other."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from biquarry.model.findings import Graph
from biquarry.model.result import Result

_MOST_PATTERNS, _MOST_HUBS = 500, 20
_LEAST_CORRELATION, _LEAST_JACCARD = 0.5, 0.1  # either links two patterns
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def hub_genes(result: Result, count: int) -> pd.DataFrame:
    """Each pattern's first rows of the gene table, with a `label`: the symbol, or else the id."""
    hubs = result.gene_table().groupby("pattern").head(count)
    symbols = hubs.get("symbol", hubs["gene"])
    return hubs.assign(label=symbols.where(symbols.notna(), hubs["gene"]))


def hub_lists(result: Result, count: int) -> pd.Series:
    """Each pattern's hub genes as text, by its number."""
    hubs = hub_genes(result, count)
    names = hubs["label"].where(hubs["sign"] > 0, hubs["label"] + " (down)")
    return names.groupby(hubs["pattern"]).agg(", ".join)


def hub_network(result: Result) -> Graph:
    """An edge joins a pattern to a hub gene. Its weight is the size of their correlation."""
    graph = _of_patterns(result := result.first(_MOST_PATTERNS))
    for hub in hub_genes(result, _MOST_HUBS).to_dict("records"):
        node, r = _plain(f"gene:{hub['gene']}"), hub["correlation"]
        graph.add_node(node, kind="gene", label=_plain(hub["label"]), gene=_plain(hub["gene"]))
        about = _finite(weight=abs(r), correlation=r, sign=hub["sign"])
        graph.add_edge(f"pattern_{hub['pattern']}", node, **about)
    return graph


def similarity_network(result: Result) -> Graph:
    """An edge joins two patterns with like activities or shared genes."""
    graph = _of_patterns(result := result.first(_MOST_PATTERNS))
    genes = result.patterns.to_masks()[0].astype(np.float32)
    shared, sizes = genes @ genes.T, result.patterns.n_genes
    jaccard = shared / (np.add.outer(sizes, sizes) - shared).clip(1)
    r = jaccard * np.nan if result.activities.unavailable else result.activity.corr().to_numpy()
    is_linked = (np.abs(r) >= _LEAST_CORRELATION) | (jaccard >= _LEAST_JACCARD)
    for a, b in np.argwhere(np.triu(is_linked, 1)):
        about = _finite(weight=abs(r[a, b]), correlation=r[a, b], jaccard=jaccard[a, b])
        graph.add_edge(f"pattern_{a}", f"pattern_{b}", **about)
    return graph


NETWORKS: dict[str, Callable[[Result], Graph]] = {
    "network": hub_network,
    "similarity": similarity_network,
}


def _of_patterns(result: Result) -> Graph:
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    patterns = result.patterns
    for name, n_genes in zip(patterns.names, patterns.n_genes.tolist(), strict=True):
        graph.add_node(name, kind="pattern", label=name, n_genes=n_genes)
    return graph


def _finite(**numbers: float) -> dict[str, float]:
    return {name: float(value) for name, value in numbers.items() if np.isfinite(value)}


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
