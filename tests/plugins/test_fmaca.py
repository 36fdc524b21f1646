import re
import runpy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry_plugins.fmaca import clusters, rules
from biquarry_plugins.fmaca.events import Item, items_of, significant_events
from biquarry_plugins.fmaca.interdependence import STEPS, Interdependence, n_bins
from biquarry_plugins.fmaca.ocdd import best_cuts
from helpers import EXAMPLES, dataset, labelled
from reference import fmaca as naive


def mine(data, seed=0, threads=None, **params):
    return bq.mine(data, bq.miner("fmaca", **params), seed=seed, threads=threads)


def events(items, max_order, min_expected=1.0):
    found = significant_events(
        items, range(len(items)), max_order, min_expected, 0.0, bq.Run(threads=1)
    )
    return {tuple(event): residual for event, residual in found.listed()}


def as_items(masks):
    return [
        Item(str(i), "", 0, 1, None, mask, np.ones(len(mask), bool)) for i, mask in enumerate(masks)
    ]


def modules(seed=0, n=90):
    """Intensities of two modules of six genes, the first of which follows the class."""
    rng, labels = np.random.default_rng(seed), np.array([*"aab"] * (n // 3))
    drivers = np.repeat([3 * (labels == "b") + rng.normal(size=n), rng.normal(size=n)], 6, axis=0)
    return labelled(2 ** (8 + drivers + 0.4 * rng.normal(size=(12, n))), labels)


@pytest.mark.parametrize(("bins", "n"), [(3, 70), (4, 20), (13, 30)])
def test_interdependence_equals_the_entropies(bins, n):
    rng = np.random.default_rng(n)
    values = np.where(rng.random((6, n)) < 0.15, np.nan, rng.normal(size=(6, n)).round(1))
    values[0], values[1] = 1, np.nan
    measure = Interdependence(dataset(values), "equal-frequency", bins, 0.1)
    expected = [[naive.redundancy(a, b) for b in measure.codes] for a in measure.codes]
    np.testing.assert_allclose(measure.of(np.arange(6)), expected, atol=1e-6)
    np.testing.assert_allclose(measure.table(bq.Run()) / STEPS, expected, atol=1e-5)
    assert (n_bins(62, 3), n_bins(1800, 3)) == (4, 24)


def test_the_worked_values():
    shares = clusters.memberships(np.array([[0.4, 0.2, 0.1]]), 1.5)
    assert shares[0] == pytest.approx([0.937729, 0.058608, 0.003663], abs=1e-6)
    cuts, found = best_cuts(
        np.arange(1.0, 13), np.array([0, 0, 0, 1, 0, 1, 1, 1, 2, 2, 1, 2]), 0, 1
    )
    assert (cuts.tolist(), found) == (
        [3.5, 4.5, 5.5, 8.5, 10.5, 11.5],
        pytest.approx(0.592039, abs=1e-6),
    )
    n = np.arange(100)
    found = events(as_items([n < 40, (n >= 10) & (n < 60), (n >= 20) & (n < 70)]), 3)
    assert (found[0, 1], found[0, 1, 2]) == pytest.approx((4.082483, 4.264014))
    assert rules.weight_of_evidence(9, 22, 1, 40) == pytest.approx(2.7951, abs=1e-4)
    assert rules.weight_of_evidence(9, 22, 0, 40) == pytest.approx(np.log(9.5 / 23 / (0.5 / 41)))


@given(st.integers(0, 999), st.sampled_from([0, 1, 2, 3]), st.integers(1, 3))
def test_ocdd_equals_brute_force(seed, max_intervals, min_size):
    rng = np.random.default_rng(seed)
    values, classes = rng.integers(0, 8, 11).astype(float), rng.integers(0, 3, 11)
    cuts, found = best_cuts(values, classes, max_intervals, min_size)
    assert found == pytest.approx(
        naive.best_redundancy(values, classes, max_intervals, min_size), abs=1e-9
    )
    assert found == pytest.approx(
        naive.redundancy(np.searchsorted(cuts, values), classes), abs=1e-9
    )


def test_ocdd_serves_any_miner_and_makes_it_supervised():
    data = modules()
    by_labels = bq.mine(data, bq.miner("fca", discretizer="ocdd"))
    by_gene = bq.mine(data, bq.miner("fca", discretizer={"name": "ocdd", "against": "g6"}))
    assert (by_labels.provenance["supervised"], by_gene.provenance["supervised"]) == (True, False)
    assert by_labels.tables["cuts"].loc["g0"].count() == 1
    with pytest.raises(bq.NotApplicable, match="--label"):
        bq.mine(replace(data, label=None), bq.miner("fca", discretizer="ocdd"))


@given(st.integers(0, 999))
def test_events_equal_the_definition(seed):
    rng = np.random.default_rng(seed)
    data = dataset(np.where(rng.random((4, 70)) < 0.1, np.nan, rng.normal(size=(4, 70))))
    items = [
        item for row in range(4) for item in items_of(data, row, [("a", [0.0]), ("b", [-0.5, 0.5])])
    ]
    assert events(items, 4, 2.5) == pytest.approx(naive.residuals(items, 4, 2.5), abs=1e-9)


def test_the_residual_has_unit_variance_at_every_order():
    rng = np.random.default_rng(0)
    found = pd.DataFrame(
        events(as_items(rng.random((4, 400)) < [[0.4], [0.5], [0.6], [0.5]]), 4)
        for _ in range(1200)
    )
    for order in (2, 3, 4):
        assert found[tuple(range(order))].var() == pytest.approx(1, abs=0.1)


def test_k_modes_ends_at_a_fixed_point():
    table = Interdependence(
        dataset(np.random.default_rng(0).normal(size=(40, 50))), "equal-width", 3, 0.1
    ).table(bq.Run())
    found = clusters.best_clustering(table, clusters.greedy_modes(table, 4), 3, bq.Run())
    same = (found.cluster[:, None] == found.cluster) & ~np.eye(40, dtype=bool)
    assert found.mr == pytest.approx((table * same).sum(axis=1) / STEPS)
    assert (table[found.modes[found.cluster], range(40)] == table[found.modes].max(axis=0)).all()
    assert (
        found.mr[found.modes].tolist() == pd.Series(found.mr).groupby(found.cluster).max().tolist()
    )


def test_k_is_near_the_best_or_at_the_knee():
    assert clusters.chosen_k(pd.Series([5, 9.95, 10, 9, 8, 7], range(2, 8))) == 3
    assert clusters.chosen_k(pd.Series([1, 4, 7, 7.5, 8, 8.5], range(2, 8))) == 4


def test_the_papers_three_groups_are_found():
    found = 0
    for seed in range(10):
        data = bq.source("fmaca-synthetic", n_samples=900).load(bq.Run(seed))
        groups = (
            mine(data, output="clusters")
            .tables["clusters"]
            .groupby("cluster")["gene"]
            .agg(frozenset)
        )
        found += set(groups) == {frozenset(pattern.genes) for pattern in data.truth}
    assert found >= 9


def test_a_gene_made_of_two_modes_belongs_to_both():
    rng = np.random.default_rng(0)
    drivers = rng.normal(size=(2, 1500))
    values = np.vstack(
        [np.repeat(drivers, 5, axis=0) + 0.2 * rng.normal(size=(10, 1500)), drivers.sum(axis=0)]
    )
    result = mine(dataset(values), k=2, output="clusters")
    assert result.tables["memberships"].loc["g10"].min() >= 0.2
    assert [len(pattern.genes) for pattern in result.patterns] == [6, 6]


@pytest.mark.parametrize("shape", [(30, 150), (200, 60)])
def test_independent_genes_give_no_pattern(shape):
    results = [
        mine(dataset(np.random.default_rng(seed).normal(size=shape)), seed) for seed in range(10)
    ]
    assert sum("Nothing stood out" in repr(result) for result in results) >= 9


def test_patterns_and_rules_read_in_the_files_units(tmp_path):
    data = modules()
    mine(data, threads=1).save(tmp_path)
    result, frame = bq.load(tmp_path), data.to_frame()

    def samples(text):
        parts = re.findall(r"(\w+) in \[(\S+), (\S+)\]", text)
        inside = [
            frame.loc[g].between(float(a) * (1 - 1e-5), float(b) * (1 + 1e-5)) for g, a, b in parts
        ]
        return frame.columns[np.all(inside, axis=0)]

    assert result.provenance["params"]["k"] == 2
    for pattern in result.patterns[:20]:
        assert pattern.conditions == list(samples(pattern.notes["event"]))
        assert pattern.scores["confidence_b"] == pytest.approx(
            (data.labels[pattern.conditions] == "b").mean()
        )
    rule = result.tables["rules"].iloc[0]
    assert re.fullmatch(r"g\d in \[.*\] => [ab], weight \d\.?\d?", rule["rule"])
    assert rule["confidence"] == (data.labels[samples(rule["rule"])] == rule["class"]).mean()
    assert (bq.classify(result, modules(1)) == modules(1).labels).mean() > 0.85
    assert mine(data.take(slice(None, None, -1)), threads=2).patterns == result.patterns
    assert (
        mine(replace(data, label=None), output="patterns").patterns.scores["residual"].tolist()
        == result.patterns.scores["residual"].tolist()
    )


def test_classifying_takes_the_longest_rules_first_and_each_gene_once():
    table = pd.DataFrame({"intervals": [[0], [0, 1], [2], [1, 2]], "weight": [9, 1, 0.5, -0.25]})
    holds = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 1, 0]], bool)
    assert rules.evidence(table, ["x", "y", "z"], holds).tolist() == [1.5, 9.5, -0.25, 0]
    blank = modules().with_values(np.full((12, 90), np.nan))
    assert set(bq.classify(mine(modules()), blank)) == {"a"}


def test_mixed_data_from_a_file(cli):
    data = modules()
    frame = data.to_frame().T.assign(
        grade=np.where(data.labels == "b", "high", "low"), label=data.labels
    )
    frame.to_csv("mixed.csv")
    cli(
        "mine mixed.csv --samples-in-rows --categorical grade "
        "-m fmaca -p genes_per_cluster=7 -o out"
    )
    result = bq.load("out")
    table = result.tables["clusters"].set_index("gene")["cluster"]
    assert table["grade"] == table["g0"] != table["g6"]
    assert result.tables["rules"]["rule"].str.startswith("grade = high => b").any()
    again = bq.read("mixed.csv", samples_in_rows=True, categorical=["grade"])
    assert (bq.classify(result, again) == data.labels).mean() > 0.9
    assert "grade = high" in Path("out/table.rules.tsv").read_text()


def test_a_mixed_cohort_and_labels_that_the_rules_never_saw(tmp_path):
    frame = modules().to_frame().astype(object)
    frame.loc["grade"] = [*"llh"] * 30
    frame.to_csv(matrix := tmp_path / "m.csv")
    modules().condition_info.assign(other=[*"ppq"] * 30).to_csv(sheet := tmp_path / "s.csv")
    read = partial(bq.read, matrix, samples=sheet, categorical=["grade"])
    result, judge = mine(read()), bq.evaluator("prediction", cohort=matrix, cohort_samples=sheet)
    for label in ("label", "other"):
        assert bq.evaluate(result, read(label=label), judge).summary["auc"] > 0.9


@pytest.mark.parametrize("n", [6, 10])
def test_a_small_study_gets_rules_that_need_their_genes(n):
    values = np.random.default_rng(0).normal(size=(30, 2 * n))
    values[:10, n:] += 8
    result = mine(data := labelled(values, "a" * n + "b" * n))
    assert bq.evaluate(result, data, "prediction").summary["balanced_accuracy"] >= 0.9
    with pytest.raises(bq.InputError, match="lack most"):
        bq.classify(result, data.take([29]))


@pytest.mark.parametrize("n_high", [12, 28])
def test_ties_at_either_end_still_give_two_levels(n_high):
    values = np.random.default_rng(0).normal(size=(8, 40))
    values[:4] = np.arange(40) < n_high
    assert set(mine(dataset(values), output="patterns").patterns[0].genes) <= {
        "g0",
        "g1",
        "g2",
        "g3",
    }


def test_awkward_data_give_a_result_or_a_clear_error():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((12, 40)) < 0.2, np.nan, rng.poisson(0.5, (12, 40)))
    values[0], values[1] = 3, np.nan
    data = labelled(values, "a" * 39 + "b")
    for output in ("patterns", "clusters"):
        result = bq.mine(data, bq.miner("fmaca", output=output), transform="none")
        assert result.tables["memberships"].sum(axis=1, skipna=False).tolist() == pytest.approx(
            [1] * 12
        )
        assert result.tables["clusters"]["cluster"][:2].tolist() == [-1, -1]
        assert set(bq.classify(result, data)) == {"a"}
    for bad, params in ((data, {"k": 11}), (dataset(np.ones((3, 5))), {})):
        with pytest.raises(bq.InputError, match="more genes that vary"):
            bq.mine(bad, bq.miner("fmaca", **params), transform="none")
    for tiny in (values[2:3], values[2:, :2]):
        assert not len(bq.mine(dataset(tiny), "fmaca", transform="none").patterns)


@pytest.mark.slow
def test_the_colon_study(public, monkeypatch):
    monkeypatch.setenv("BIQUARRY_DATA", str(public))
    figures = runpy.run_path(EXAMPLES / "colon_rules.py")["main"](seeds=[0])
    assert figures["inside folds, defaults"] >= 0.8


def test_the_coarse_search_for_cuts_comes_near_the_exact_one(monkeypatch):
    from biquarry_plugins.fmaca import ocdd

    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=1000)
    genes = classes + rng.normal(size=(10, 1000)) * np.linspace(0.2, 1, 10)[:, None]
    coarse = [ocdd.best_cuts(values, classes, 3, 100)[1] for values in genes]
    assert ocdd.best_cuts(np.arange(400.0), np.arange(400) // 200, 3, 200)[0].tolist() == [199.5]
    monkeypatch.setattr(ocdd, "_COARSE", 1000)
    exact = [ocdd.best_cuts(values, classes, 3, 100)[1] for values in genes]
    assert coarse == pytest.approx(exact, rel=0.02)
