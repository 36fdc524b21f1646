import networkx as nx
import numpy as np
import pytest

import biquarry as bq
from helpers import block, dataset, judged, random_blocks

DATA = dataset(np.zeros((310, 1)))


@pytest.fixture
def graph():
    graph = nx.barabasi_albert_graph(300, 3, seed=0)
    graph.add_edges_from(nx.complete_graph(range(290, 298)).edges)
    return nx.relabel_nodes(graph, "g{}".format)


def network(graph, patterns, folder, line="{}\t{}\n", header=""):
    edges = [*graph.edges, ("g5", "g5"), *[(b, a) for a, b in graph.edges][:9], ("g1", "absent")]
    (folder / "edges.txt").write_text(header + "".join(line.format(*edge) for edge in edges))
    return judged(DATA, patterns, "network", edges=folder / "edges.txt")


@pytest.mark.parametrize(
    ("line", "header"), [("{}\t{}\n", ""), ("{},{},0.9\n", "from,to,score\n"), ("{} pp {}\n", "")]
)
def test_equals_networkx(graph, tmp_path, line, header):
    patterns = [
        block([0, 1], [0]),
        *random_blocks(np.random.default_rng(0), (310, 1), 6, smallest=1),
    ]
    found = network(graph, patterns, tmp_path, line, header).per_pattern
    parts = [graph.subgraph(pattern.genes) for pattern in patterns]
    assert found["density"].tolist() == pytest.approx([nx.density(part) for part in parts])
    largest = [max(map(len, nx.connected_components(part))) / len(part) for part in parts]
    assert found["connectedness"].tolist() == pytest.approx(largest)


def test_a_clique_stands_out_and_hubs_do_not(graph, tmp_path):
    hubs = sorted(graph, key=graph.degree)[-20:]
    found = network(
        graph,
        [block(range(290, 298), [0]), bq.Pattern(hubs, ["c0"]), block([305, 1], [0])],
        tmp_path,
    ).per_pattern
    assert found["p"][0] == 1 / 1001
    assert found["density"][1] > 5 * nx.density(graph)
    assert found["p"][1] > 0.05
    assert np.isnan(found["density"][2])


def test_random_genes_are_as_dense_as_random(graph, tmp_path):
    found = network(graph, bq.mine(DATA, bq.miner("random", n_patterns=200)).patterns, tmp_path)
    assert found.summary["density"] == pytest.approx(found.summary["density_random"], rel=0.05)
    assert (found.per_pattern["p"] < 0.05).mean() <= 0.07
