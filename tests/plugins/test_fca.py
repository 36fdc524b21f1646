import json
import math
from dataclasses import replace
from itertools import combinations, permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry import kit
from biquarry.plugin.registry import registry
from helpers import cells, dataset, random_blocks
from reference import lattices as naive

EXAMPLE = [[1, 0, 1, 0], [1, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1]]


def mine(data, name="fca", threads=None, **params):
    return bq.mine(data, bq.miner(name, **{"keep": "all"} | params), threads=threads)


def extents(patterns):
    return [frozenset(patterns.rows(n).tolist()) for n in range(len(patterns))]


def as_concepts(patterns):
    return {e: frozenset(patterns.columns(n).tolist()) for n, e in enumerate(extents(patterns))}


def context(seed, shape):
    """With empty, full and repeated rows and columns."""
    rng = np.random.default_rng(seed)
    table = rng.random(shape) < (0.5 if min(shape) < 9 else 3 / min(shape))
    for side in (table, table.T):
        for kind in rng.choice(4, 2):
            side[rng.integers(len(side))] = [False, True, side[0], side[-1]][kind]
    return table


def test_the_worked_example():
    result = mine(dataset(EXAMPLE))
    assert (len(result.patterns), result.graphs["lattice"].number_of_edges()) == (6, 7)


SIDES = [1, 2, 7, 63, 64, 65, 129]


@pytest.mark.parametrize("shape", [(a, b) for a in SIDES for b in SIDES if min(a, b) < 9 or a == b])
@pytest.mark.parametrize("seed", range(3))
def test_concepts_and_edges_equal_brute_force(seed, shape):
    table = context(seed, shape)
    result, expected = mine(dataset(table), threads=1 + seed % 2), naive.concepts(table)
    assert (len(result.patterns), as_concepts(result.patterns)) == (len(expected), expected)
    nodes = extents(result.patterns)
    assert {(nodes[a], nodes[b]) for a, b in result.graphs["lattice"].edges} == naive.covers(nodes)


@given(st.integers(0, 999), st.integers(0, 5), st.integers(0, 5))
def test_bimax_gives_the_concepts_of_at_least_a_size(seed, genes, conditions):
    table = np.random.default_rng(seed).random((20, 10)) < 0.55
    expected = {
        e: i for e, i in naive.concepts(table).items() if len(e) >= genes and len(i) >= conditions
    }
    found = mine(dataset(table), "bimax", min_genes=genes, min_conditions=conditions).patterns
    assert (len(found), as_concepts(found)) == (len(expected), expected)


def test_a_search_that_is_split_into_tasks_misses_nothing(monkeypatch):
    monkeypatch.setattr("biquarry.kit.closed_sets._INTENTS_IN_A_TASK", 1)
    table = np.random.default_rng(0).random((700, 60)) < 0.12
    one, two = (mine(dataset(table), threads=n).patterns for n in (1, 2))
    assert extents(one) == extents(two)
    assert (len(one), as_concepts(one)) == (len(expected := naive.concepts(table)), expected)


def test_ones_with_a_zero_diagonal():
    assert (
        len(mine(dataset(1 - np.eye(12)), "bimax", min_genes=1, min_conditions=1).patterns)
        == 2**12 - 2
    )
    with pytest.raises(bq.InputError, match=r"over 100,000 concepts \(max_patterns\).*min_genes"):
        mine(dataset(1 - np.eye(40)), max_patterns=100_000)


def test_levels_and_attributes_are_the_intent(tmp_path):
    (tmp_path / "a.gmt").write_text("kinase\t\tg0\tg1\nrare\t\tg2\nabsent\t\tx\n")
    data = dataset([[2, -2, 0], [2, -2, np.nan], [2, 2, 0.5]])
    sides = {"name": "threshold", "value": 1, "sides": "both"}
    miner = bq.miner(
        "fca", discretizer=sides, attributes=tmp_path / "a.gmt", keep="all", min_genes=2
    )
    whole, pair = bq.mine(data, miner, transform="none").patterns
    assert (whole.conditions, whole.notes) == (["c0"], {"attributes": ""})
    assert (pair.genes, pair.notes) == (["g0", "g1"], {"attributes": "kinase"})
    assert pair.condition_columns == {"level": ["high", "low"]}


@pytest.mark.parametrize("discretizer", list(registry().classes["discretizer"]))
@pytest.mark.parametrize("name", ["fca", "bimax"])
@pytest.mark.slow
def test_any_discretizer_gives_true_concepts(planted, name, discretizer):
    planted = replace(planted, ordered=True)
    levels, data = bq.discretize(planted, discretizer)
    table = levels.to_frame(data)
    for pattern in bq.mine(planted, bq.miner(name, discretizer=discretizer)).patterns[:5]:
        if name == "bimax" and -1 in pattern.gene_columns.get("sign", []):
            continue  # A low block is a concept of the negated values.
        wanted = pattern.condition_columns.get("level", levels.names * len(pattern.conditions))
        fits = [
            table[c].map(lambda cell, w=w: {*w.split("+")} <= {*cell.split("+")})
            for c, w in zip(pattern.conditions, wanted, strict=True)
        ]
        assert table.index[np.all(fits, axis=0)].tolist() == sorted(pattern.genes)


@given(st.integers(0, 999), st.sampled_from([0, 0.3, 0.5, 1]))
def test_selection_skips_what_is_mostly_covered(seed, share):
    data, taken, covered = dataset(np.zeros((12, 70))), [], set()
    listed = random_blocks(np.random.default_rng(seed), (12, 70), 20)
    for number, pattern in enumerate(listed):
        if len(cells(pattern) & covered) <= share * len(cells(pattern)):
            taken.append(number)
            covered |= cells(pattern)
    patterns = bq.PatternSet.of(listed, data.genes, data.conditions)
    assert kit.top_uncovered([patterns[:7], patterns[7:]], 9, share).tolist() == taken[:9]


@pytest.mark.parametrize("overlap", [0, 0.15, 0.3])
def test_bimax_recovers_constant_blocks_in_any_row_order(overlap):
    for seed in range(3):
        data = bq.source("planted", noise=0, overlap=overlap).load(bq.Run(seed))
        result = bq.mine(data, "bimax")
        assert bq.evaluate(result, data, "recovery").summary["ce"] >= 0.95
    backwards = bq.mine(data.take(slice(None, None, -1)), "bimax").patterns
    assert list(map(cells, backwards)) == list(map(cells, result.patterns))


def test_a_block_over_half_of_a_few_conditions_stands_out():
    table = np.random.default_rng(0).random((20_000, 16)) < 0.1
    table[:100, :8] = True
    best = bq.mine(dataset(table), "bimax").patterns[0]
    assert (len(best.genes), len(best.conditions)) == (100, 8)


def test_noise_gives_nothing_and_a_small_lattice_is_listed():
    results = [
        bq.mine(dataset(np.random.default_rng(s).normal(size=(400, 50))), "bimax")
        for s in range(10)
    ]
    assert sum("Nothing stood out" in repr(result) for result in results) >= 9
    result = bq.mine(dataset(EXAMPLE), "fca")
    assert (result.provenance["params"]["search"], len(result.patterns)) == ("exhaustive", 2)


def test_the_lattice_is_stored_unbuilt_and_exported(cli, monkeypatch):
    dataset(EXAMPLE).to_frame().rename({"g0": 'a"\\'}).to_csv("m.csv")
    cli("discretize m.csv -d threshold -o m.cxt")
    assert bq.read("m.cxt").digest == bq.read("m.csv").digest
    with monkeypatch.context() as patch:
        patch.delattr("biquarry.kit.graphs.covering_pairs")
        cli("mine m.cxt -m fca -p keep=all -o out")
    cli("export out -o lattice.graphml")
    cli("export out -o lattice.dot")
    graph = nx.read_graphml("lattice.graphml", node_type=int)
    assert set(graph.edges) == set(bq.load("out").graphs["lattice"].edges)
    assert {"genes": "g1, g3", "attributes": "c1, c3"} in graph.nodes.values()
    assert Path("lattice.dot").read_text().count(" -> ") == 7
    assert r'[label="a\"\\, g2\nc0, c2"]' in Path("lattice.dot").read_text()
    assert "taken" in cli("export out -o lattice.dot", 2).stderr


def test_known_counts(public):
    known = json.loads((public / "fca/concept_counts.json").read_text())
    for name, counts in known.items():
        data = bq.read(public / "fca" / name)
        if counts.get("concepts"):
            assert len(mine(data).patterns) == counts["concepts"]
        for support, count in counts.get(
            "nonempty_closed_itemsets_by_min_support_count", {}
        ).items():
            assert len(mine(data, min_genes=int(support), min_conditions=1).patterns) == count


@pytest.mark.parametrize("name", ["fca", "bimax"])
@pytest.mark.slow
def test_yeast_stress_at_the_defaults(public, name):
    data = bq.read(public / "yeast/gasch2000.tsv.gz")
    result = bq.mine(data, name)
    judge = bq.evaluator("enrichment", gene_sets=public / "genesets/yeast_go_bp.gmt.gz")
    found = bq.evaluate(result, data, judge).summary
    assert found["fraction_enriched"] > 10 * found["fraction_enriched_random"]
    assert len(result.patterns) >= 30
    for a, b in combinations(map(cells, result.patterns), 2):
        assert len(a & b) <= min(len(a), len(b)) / 2


def test_the_surprisal_of_each_grown_concept_counts_all_shuffles():
    from biquarry_plugins.fca.surprising_kernels import narrow

    table, levels = np.random.default_rng(0).random((12, 9)) < 0.7, np.repeat([0, 1], [4, 5])
    masks, logs = levels == [[0], [1]], np.log([math.factorial(n) for n in range(10)])
    intents, supports, surprisals = np.empty((11, 1), "u8"), np.empty(10, int), np.empty(10)
    n = narrow(kit.pack(table), kit.pack(masks), logs, 0, intents, supports, surprisals)
    assert n > 2
    for intent, surprisal in zip(kit.unpack(intents[:n], 9), surprisals, strict=False):
        chances = [
            np.mean([np.all(order >= intent[mask]) for order in permutations(row[mask])])
            for row in table[table[:, intent].all(axis=1)]
            for mask in masks
        ]
        assert surprisal == pytest.approx(-np.log(chances).sum())
