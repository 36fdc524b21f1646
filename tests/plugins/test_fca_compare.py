from functools import partial
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry import kit
from biquarry_plugins.fca import distances
from biquarry_plugins.fca.permutation import permutation_test
from helpers import EXAMPLES, labelled
from reference import lattices as naive

MEASURES = {
    "paper": partial(distances.edit, xi=0.7, run=bq.Run()),
    "spectral": partial(distances.spectral, run=bq.Run()),
    "common-sublattice": distances.common_sublattice,
}


def lattice(sets, genes=range(14)):
    extents = kit.pack(np.array([[gene in s for gene in genes] for s in sets]))
    return distances.Lattice(extents, kit.covering_pairs(extents, bq.Run()))


def family(seed):
    return list(naive.concepts(np.random.default_rng(seed).random((14, 5)) < 0.6))


def study(seed=0, effect=3.0):
    """Six subjects at two times. The first 15 genes are high in the class `ill`."""
    rng, labels = np.random.default_rng(seed), np.repeat(["ill", "well"], 6)
    values = rng.normal(8, 1, (90, 1)) + rng.normal(0, 0.3, (90, 12))
    values[:15, :6] += effect
    return labelled(values, labels, hours=[0.0, 7.5] * 6, subject=np.arange(12) // 2)


def test_the_worked_distance():
    first = lattice(["abcdefg", "abcd", "bcd", "bfg", "cd", "bc", "bg", "c", "b", ""], "abcdefg")
    second = lattice(["abcdefg", "abcd", "bceg", "cd", "ac", "bc", "bg", "c", "b", ""], "abcdefg")
    assert distances.edit([first, second], 1, bq.Run())[0, 1] == pytest.approx(16 / 31)
    assert distances.common_sublattice([first, second])[0, 1] == pytest.approx(0.2)


@given(st.integers(0, 999), st.sampled_from([0.3, 0.7, 1]))
def test_distances_equal_their_definitions(seed, xi):
    families = [family(seed), family(seed + 1), family(seed + 2), family(seed)[::-1]]
    lattices = [*map(lattice, families)]
    edit = distances.edit(lattices, xi, bq.Run())
    spectral, common = (MEASURES[name](lattices) for name in ("spectral", "common-sublattice"))
    spectra = np.zeros((4, max(map(len, families))))
    for row, sets in zip(spectra, families, strict=True):
        row[: len(sets)] = nx.laplacian_spectrum(nx.Graph(naive.covers(sets)))[::-1]
    for a, b in permutations(range(3), 2):
        first, second = families[a], families[b]
        expected = naive.distance(first, second, xi, lambda genes: lattice([genes]).keys[0])
        assert edit[a, b] == pytest.approx(expected)
        assert spectral[a, b] == pytest.approx(np.linalg.norm(spectra[a] - spectra[b]))
        both = len({*first} & {*second})
        assert common[a, b] == pytest.approx(1 - both / max(len(first), len(second)))
    assert edit[0, 3] == spectral[0, 3] == common[0, 3] == 0


def test_the_tests_means_are_over_pairs_of_labelled_samples():
    rng, labels = np.random.default_rng(0), pd.Series([*"aabbbcac", None])
    table = abs((points := rng.random(9)) - points[:, None])
    pairs = pd.DataFrame(
        (labels[a] == labels[b], table[a, b]) for a, b in permutations(range(8), 2)
    )
    test = permutation_test(table, labels, pd.Series(range(9)), 300, bq.Run())
    assert [test["between"], test["within"]] == pytest.approx([*pairs.groupby(0)[1].mean()])


@pytest.mark.parametrize("discretizer", ["shared", "gap", "zscore"])
@pytest.mark.parametrize("distance", MEASURES)
def test_the_table_is_symmetric_and_ignores_the_order_of_genes(distance, discretizer):
    data, miner = study(), bq.miner("fca-compare", distance=distance, discretizer=discretizer)
    table = bq.mine(data, miner, threads=2).tables["distances"]
    assert list(table.index) == list(table.columns) == list(data.conditions)
    assert (table.to_numpy() == table.to_numpy().T).all()
    assert not np.diag(table).any()
    reordered = data.take(np.random.default_rng(0).permutation(90))
    assert bq.mine(reordered, miner, threads=1).tables["distances"].equals(table)


def test_groups_patterns_and_graphs(tmp_path):
    (tmp_path / "a.tsv").write_text(
        "gene\tfamily\n" + "".join(f"g{i}\tF{i % 3}\n" for i in range(60))
    )
    miner = bq.miner("fca-compare", group_by="label,hours", attributes=tmp_path / "a.tsv")
    bq.mine(study(), miner).save(tmp_path / "out")
    result = bq.load(tmp_path / "out")
    table = result.tables["distances"]
    assert list(table) == list(result.graphs) == ["ill/0", "ill/7.5", "well/0", "well/7.5"]
    assert table.loc["ill/0", "ill/7.5"] < table.loc["ill/0", "well/0"]
    assert result.tables["test"]["p"][0] < 0.01
    best = result.patterns[0]
    assert np.mean([int(gene[1:]) < 15 for gene in best.genes]) > 0.7
    assert (study().labels[best.conditions] == best.notes["class"]).all()
    assert nx.is_directed_acyclic_graph(result.graphs["ill/0"])
    with pytest.raises(bq.InputError, match="Did you mean 'hours'"):
        bq.mine(study(), miner.with_params(group_by=["hour"]))


def test_groups_keep_their_labels_for_a_discretizer_that_needs_them():
    miner = bq.miner("fca-compare", group_by=["subject"], discretizer="ocdd")
    assert bq.mine(study(), miner).tables["distances"].shape == (6, 6)


def test_the_test_is_calibrated_only_if_whole_subjects_are_permuted():
    rng, subjects, false = np.random.default_rng(0), np.repeat(np.arange(14), 4), np.zeros(3)
    run = bq.Run(seed=0)
    for _ in range(200):
        places = rng.normal(size=14)[subjects] + 0.3 * rng.normal(size=56)
        table, by_subject = np.abs(places[:, None] - places), rng.permutation([0, 1] * 7)[subjects]
        designs = (
            (by_subject, subjects),
            (np.tile([0, 0, 1, 1], 14), subjects),
            (by_subject, np.arange(56)),
        )
        false += [
            permutation_test(table, *map(pd.Series, design), 99, run)["p"] <= 0.05
            for design in designs
        ]
    assert 2 <= false[0] <= 18
    assert 2 <= false[1] <= 18
    assert false[2] > 40


def test_shuffled_labels_are_rarely_significant():
    miner = bq.miner("fca-compare", permutations=99)
    p = [bq.mine(study(seed, effect=0), miner).tables["test"]["p"][0] for seed in range(40)]
    assert np.mean(p) == pytest.approx(0.5, abs=0.12)


@pytest.mark.slow
def test_the_influenza_studies(public, tmp_path, monkeypatch):
    monkeypatch.setenv("BIQUARRY_DATA", str(public))
    human, mouse = (
        bq.run_experiment(EXAMPLES / f"{name}_influenza.toml", tmp_path / name)
        for name in ("human", "mouse")
    )
    assert [*human["status"], *mouse["status"]] == ["ok", "ok"]
    far = bq.load(tmp_path / "human" / human["result"][0]).tables["distances"]["asx/5"]
    late = far[[float(name.split("/")[1]) >= 45 for name in far.index]]
    assert late.filter(regex="^sx").mean() >= 2 * late.filter(regex="^asx").mean()
