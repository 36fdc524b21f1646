"""Each established miner on its own kind of pattern, on noise and on real data."""

from dataclasses import replace

import numpy as np
import pytest

import biquarry as bq
from helpers import dataset, unibic

CLUSTERS = {"n_genes": 250, "size_spread": 0}
SMALL = {"n_genes": 400, "n_conditions": 60, "n_biclusters": 2}


@pytest.mark.parametrize(
    ("name", "params", "planted", "measure"),
    [
        ("qubic", {"n_biclusters": 5}, {}, "ce"),
        ("isa", {}, {"bicluster_conditions": 10}, "ce"),
        ("las", {"n_biclusters": 5}, {}, "ce"),
        ("plaid", {"max_layers": 5}, {"pattern": "plaid"}, "ce"),
        ("e-ccc", {"errors": 0, "limit": 5}, {"pattern": "time-course"}, "ce"),
        ("pcluster", {"delta": 0.01}, {"pattern": "shift", "noise": 0, **SMALL}, "ce"),
        ("order-preserving", {}, {"pattern": "order", "noise": 0, **SMALL}, "ce"),
        ("genes-at-work", {"permutations": 0, "limit": 5}, {"pattern": "case-only"}, "ce"),
        ("kmeans", {"k": 5}, CLUSTERS, "recovery"),
        ("ica", {"n_components": 5, "cut": 3}, {}, "recovery"),
        ("spectral", {"k": 5}, CLUSTERS, "recovery"),
    ],
)
def test_it_recovers_its_own_kind(name, params, planted, measure):
    drawn = [bq.source("planted", **planted).load(bq.Run(seed)) for seed in (20, 21, 22)]
    results = [bq.mine(data, bq.miner(name, **params)) for data in drawn]
    scores = [
        bq.evaluate(r, d, "recovery").summary[measure] for r, d in zip(results, drawn, strict=True)
    ]
    assert np.mean(scores) >= 0.9


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_isa_does_not_join_blocks_that_share_some_conditions(seed):
    sizes = {"n_biclusters": 10, "bicluster_genes": 100, "bicluster_conditions": 40}
    source = bq.source("planted", pattern="plaid", n_genes=10_000, n_conditions=500, **sizes)
    data = source.load(bq.Run())
    assert bq.evaluate(bq.mine(data, "isa", seed=seed), data, "recovery").summary["ce"] > 0.95


def test_cheng_church_finds_an_additive_block_in_uniform_noise():
    rng = np.random.default_rng(0)
    values = rng.uniform(0, 800, (100, 30))
    values[:30, :12] = np.add.outer(rng.uniform(200, 300, 30), rng.uniform(100, 200, 12))
    miner = bq.miner("cheng-church", delta=300, n_biclusters=1)
    found = bq.mine(dataset(values), miner, transform="none").patterns
    assert (found.rows(0).tolist(), found.columns(0).tolist()) == ([*range(30)], [*range(12)])


@pytest.mark.parametrize(
    ("name", "remedy"), [("e-ccc", "--order-by"), ("genes-at-work", "--label")]
)
def test_one_that_cannot_apply_says_so(name, remedy):
    with pytest.raises(bq.NotApplicable, match=remedy):
        bq.mine(dataset(np.eye(5)), name)


def test_planted_courses_are_adjacent_and_case_only_blocks_are_in_cases():
    course = bq.source("planted", pattern="time-course").load(bq.Run())
    assert course.ordered
    assert all(set(np.diff(course.truth.columns(n))) == {1} for n in range(5))
    cases = bq.source("planted", pattern="case-only").load(bq.Run())
    assert (cases.labels == "case").sum() == 50
    assert {cases.labels[c] for pattern in cases.truth for c in pattern.conditions} == {"case"}


def test_order_preserving_on_unibics_type_one(public):
    sets = [unibic(path) for path in public.glob("synthetic/unibic/*typeI_*.tsv.gz")]
    scores = [
        bq.evaluate(bq.mine(d, "order-preserving"), d, "recovery").summary["ce"] for d in sets
    ]
    assert len(scores) == 7
    assert np.mean(scores) >= 0.85


@pytest.mark.parametrize("series", ["12_heat_shock_1", "13_heat_shock_2"])
def test_e_ccc_on_heat_shock(public, series):
    data = bq.read(public / f"yeast/jaskowiak/{series}.tsv.gz", order_by="file")
    result = bq.mine(data, "e-ccc")
    judge = bq.evaluator("enrichment", gene_sets=public / "genesets/yeast_go_bp.gmt.gz")
    assert bq.evaluate(result, data, judge).summary["fraction_enriched"] >= 0.5


@pytest.mark.slow
def test_genes_at_work_on_leukemia(public):
    folder = public / "formats"
    data = bq.read(folder / "Leukemia_hgu95av2.gct", samples=folder / "Leukemia.cls")
    result = bq.mine(data, bq.miner("genes-at-work", permutations=0), top_genes=1500)
    assert bq.evaluate(result, data, bq.evaluator("prediction", folds=3)).summary["auc"] > 0.95
    info = data.condition_info.apply(np.random.default_rng(0).permutation)
    assert not bq.mine(replace(data, condition_info=info), "genes-at-work", top_genes=1500).patterns
