"""The `network` evaluator."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    GeneIdColumn,
    InputError,
    Measure,
    NotApplicable,
    Result,
    Run,
    read_sheet,
)
from biquarry.kit import Floats, Ints, adjusted_p, offsets_of
from biquarry_evaluators.statistics import ALPHA, empirical_p, pattern_table, share
from biquarry_evaluators.universe import Universe

_SMALLEST_BAND = 20  # the fewest genes of similar degree from which a random gene is drawn


class Network(Evaluator):
    """Whether a pattern's genes interact more than random genes with as many partners.

    The network is cut down to the data's genes, and each pattern to the network's.
    """

    name = "network"
    meanings = {
        "genes_tested": "Its genes that are in the network.",
        "density": "The share of its pairs of genes that are edges.",
        "connectedness": "The share of its genes in its largest component.",
        "*_random": "The same for random genes of like degree.",
        "p": "The share of random gene sets that are as dense.",
        "p_adjusted": "That p, corrected by Benjamini and Hochberg's method.",
    }
    measures = {
        "density": Measure("higher", "The mean share of a pattern's gene pairs that are edges."),
        "density_random": Measure("neither", "The same for random genes of like degree."),
        "connectedness": Measure("higher", "The mean share of its genes in its largest component."),
        "connectedness_random": Measure("neither", "The same for random genes of like degree."),
        "fraction_dense": Measure("higher", "Patterns denser than random at adjusted p < 0.05."),
        "genes_matched": Measure("neither", "The share of the data's genes in the network."),
    }

    edges: Path | None = Field(
        default=None, description="A table with two genes in each row. Every row is an edge."
    )
    gene_id: GeneIdColumn = None
    random_sets: int = Field(default=1000, ge=1, description="Random gene sets for each pattern.")

    def check(self, data: Dataset) -> None:
        self._network(data)

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        from biquarry_evaluators.network.kernels import fill_subgraphs

        universe, offsets, neighbours = self._network(data)
        bands = _degree_bands(np.diff(offsets))
        lists = universe.lists(result.patterns)
        entropy = int(run.rng.integers(2**63))

        def measure(number: int) -> list[float]:
            genes = lists.members[lists.offsets[number] : lists.offsets[number + 1]]
            if len(genes) < 2:
                return [np.nan] * 4 + [1]
            found = np.empty((1 + self.random_sets, 3), np.int64)
            uniform = np.random.default_rng([entropy, number]).random((len(found), len(genes)))
            fill_subgraphs(genes, offsets, neighbours, *bands, uniform, found)
            edges, largest, expected = found.T
            density, connected = edges / math.comb(len(genes), 2), largest / len(genes)
            # Hubs are few, so their band spans very different degrees. To allow for that, the
            # statistic is the number of edges relative to what the genes' degrees predict.
            excess = edges / np.maximum(expected, 1)
            p = empirical_p(excess[:1], excess[1:])[0]
            return [density[0], density[1:].mean(), connected[0], connected[1:].mean(), p]

        rows = run.map(measure, range(len(result.patterns)), "Drawing random gene sets")
        measured: Floats = np.array(list(rows), float).reshape(-1, 5)
        names = [*list(self.measures)[:4], "p"]
        table = pattern_table(
            {"genes_tested": lists.sizes, **dict(zip(names, measured.T, strict=True))}
        )
        table["p_adjusted"] = adjusted_p(measured[:, -1])
        summary = dict(table[names[:4]].mean()) | {
            "fraction_dense": share(table["p_adjusted"] < ALPHA),
            "genes_matched": universe.share_matched,
        }
        return Evaluation(summary, table, notes=universe.notes)

    def _network(self, data: Dataset) -> tuple[Universe, Ints, Ints]:
        """The genes that are in both the data and the network, and the edges among them.

        Gene i has the neighbours `neighbours[offsets[i]:offsets[i + 1]]`.
        """
        import networkx as nx

        if self.edges is None:
            raise NotApplicable("There is no network: give the parameter edges.")
        table = read_sheet(self.edges, has_header=False)
        if table.shape[1] < 2:
            raise InputError(f"{self.edges} needs two columns of genes.")
        ids = data.gene_map(self.gene_id, pd.unique(table.to_numpy().ravel())).ids
        graph: nx.Graph[str] = nx.Graph(_edge_list(table, ids))
        universe = Universe.of(data, self.gene_id, pd.Index(list(graph)), "network")
        adjacency: Any = nx.to_scipy_sparse_array(graph, universe.genes.tolist())
        return universe, adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)


def _edge_list(table: pd.DataFrame, ids: pd.Index) -> list[tuple[str, str]]:
    """The edges in the two columns that hold the most genes of the data.

    A header row is read as an edge too, and is dropped later because its names match no gene.
    """
    ends = table.isin(ids.tolist()).sum().nlargest(2).index
    return [
        (a, b) for a, b in zip(table[ends[0]], table[ends[1]], strict=True) if a != b and a and b
    ]


def _degree_bands(degrees: Ints) -> tuple[Ints, Ints, Ints]:
    """Group the genes into bands of similar degree. Genes of equal degree share a band.

    Returns the genes sorted by degree, each gene's band, and where each band starts in that order.
    """
    by_degree, ends = np.argsort(degrees, kind="stable"), [0]
    for end in offsets_of(np.unique(degrees, return_counts=True)[1]):
        if end - ends[-1] >= _SMALLEST_BAND and len(degrees) - end >= _SMALLEST_BAND:
            ends.append(end)
    offsets = np.array([*ends, len(degrees)])
    return by_degree, np.searchsorted(offsets, by_degree.argsort(), side="right") - 1, offsets
