"""`auto`'s modules: on planted factors, and on public data with a known answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import biquarry as bq
from biquarry_plugins.auto.modules.members import members
from helpers import block, dataset, judged, labelled, module_f1


def factors(seed, sizes, n_genes=1500, n_samples=60):
    """Modules of these sizes, on a background that three broad factors correlate."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_genes, n_samples))
    values += 0.4 * rng.normal(size=(n_genes, 3)) @ rng.normal(size=(3, n_samples))
    ends = np.cumsum(sizes)
    for first, last in zip(ends - sizes, ends, strict=True):
        weights = rng.uniform(2, 3, last - first) * np.where(rng.random(last - first) < 0.2, -1, 1)
        values[first:last] += np.outer(weights, rng.normal(size=n_samples))
    return dataset(values + 8), [
        block(range(b - n, b), []) for n, b in zip(sizes, ends, strict=True)
    ]


def test_small_and_broad_modules_are_found_together_and_once():
    data, truth = factors(0, [300, 60, 10, 6])
    result = bq.mine(data)
    for true in truth:
        shared = [
            len({*found.genes} & {*true.genes}) / len(true.genes) for found in result.patterns
        ]
        best = result.patterns[int(np.argmax(shared))]
        assert max(shared) > 0.8
        assert len(best.genes) < 1.25 * len(true.genes)
        assert best.scores["stability"] > 0.8
        assert sum(share > 0.25 for share in shared) == 1


def test_the_order_of_the_rows_and_the_threads_change_nothing():
    data, _ = factors(1, [40, 10], 500)
    shuffled = data.take(np.random.default_rng(0).permutation(500))
    first, second = bq.mine(data, threads=1), bq.mine(shuffled, threads=2)
    assert [p.genes for p in first.patterns] == [p.genes for p in second.patterns]
    pd.testing.assert_frame_equal(first.activity, second.activity)


@pytest.mark.parametrize("direction", [1, -1])
def test_log_ratios_are_on_where_they_leave_zero_even_in_most_conditions(direction):
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.5, (600, 40)) + 0.3 * np.outer(
        rng.normal(size=600), rng.normal(size=40)
    )
    values[:30, :28] += direction * np.outer(rng.uniform(2, 3, 30), rng.uniform(0.8, 1.2, 28))
    result = bq.mine(dataset(values))
    pattern = result.patterns[0]
    assert module_f1(pattern, 30) > 0.95
    assert pattern.conditions == [f"c{number}" for number in range(28)]
    assert np.median(pattern.gene_columns["sign"]) == direction
    assert result.activity["pattern_0"][:28].min() > result.activity["pattern_0"][28:].max()


@pytest.mark.parametrize("follows", ["depth", "missing values"])
def test_a_pattern_that_follows_a_technical_property_is_marked_and_last(follows):
    rng = np.random.default_rng(0)
    logs, quality = rng.normal(9, 0.3, (600, 40)), rng.normal(size=40)
    logs += rng.normal(0, 1.5, (600, 1))
    logs[:20] += 0.7 * rng.normal(size=40)
    logs[20:80] += quality
    values = rng.poisson(2 ** (logs + quality * (follows == "depth"))).astype(float)
    if follows != "depth":
        values[100:][rng.random((500, 40)) < 0.15 + 0.06 * quality] = np.nan
    patterns = bq.mine(dataset(values)).patterns
    assert patterns.to_frame()["follows"].tolist() == ["", follows]
    assert module_f1(patterns[0], 20) > 0.9


@pytest.mark.parametrize("as_ids", [False, True])
def test_the_probes_of_one_gene_are_marked_and_last(as_ids):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 60))
    values[:8] += 6 * rng.normal(size=60)
    values[8:14] += 2 * rng.normal(size=60)
    names = pd.Series(["NFIB"] * 8 + [f"G{n}" for n in range(8, 600)])
    if as_ids:
        data = bq.Dataset.from_frame(pd.DataFrame(values, names).add_prefix("s"))
    else:  # Rows without a symbol are not one gene.
        symbols = names.where(names == "NFIB").rename("g{}".format)
        data = dataset(values, gene_info=symbols.to_frame("symbol"))
    patterns = bq.mine(data, bq.miner("auto", members=[])).patterns
    assert patterns.to_frame()["follows"].tolist() == ["", "repeated genes"]
    assert patterns.n_genes.tolist() == [6, 8]


@pytest.mark.parametrize("overlap", [0.2, 0.4])
@pytest.mark.slow
def test_overlapping_layers_add_up(overlap):
    data = bq.source("planted", pattern="plaid", overlap=overlap, n_genes=500).load(bq.Run(5))
    assert bq.evaluate(bq.mine(data), data, "recovery").summary["ce"] > 0.9


def test_the_limits_hold():
    data, _ = factors(0, [60, 30, 10])
    patterns = bq.mine(data, bq.miner("auto", limit=2, max_genes=20)).patterns
    assert patterns.n_genes.tolist() == [20, 20]


@given(st.integers(0, 10**6))
def test_members_are_those_of_benjamini_and_hochberg_on_each_side(seed):
    rng = np.random.default_rng(seed)
    signed = rng.normal(size=200) + np.repeat([5, -3, 0], [20, 20, 160])
    found = members(np.arange(200), signed / 10, np.abs(signed), 200, 0.05, np.zeros(200))
    sides = [stats.false_discovery_control(stats.norm.sf(s * signed)) < 0.05 for s in (1, -1)]
    assert found.rows.tolist() == np.flatnonzero(np.any(sides, axis=0)).tolist()


def test_known_modules_are_counted_one_to_one():
    true = [
        block(range(10), []),
        block(range(10), []),
        block(range(8), []),
        block(range(20, 24), []),
    ]
    true += [block(range(30, 40), []), block(range(40, 46), [])]
    found = [block(range(9), [0]), block(range(20, 24), [0])]  # the second's set is too small
    found += [block(range(30, 33), [0]), block([40, 41, 42, 50, 51, 52], [0])]  # F1 0.46 and 0.5
    data = dataset(np.zeros((60, 2)))
    data = dataset(data.values, truth=bq.PatternSet.of(true, data.genes, data.conditions))
    assert judged(data, found, "recovery").summary["modules_recovered"] == 2
    late = [block([59], [0])] * 100 + found
    assert judged(data, late, "recovery").summary["modules_recovered"] == 0


@pytest.mark.parametrize(("name", "least"), [("auto", 38), ("ica", 27)])
def test_regulons_of_e_coli(public, name, least):
    folder = public / "ecoli/precise"
    data = bq.read(folder / "expr.tsv.gz", truth=folder / "regulons.gmt")
    result = bq.mine(data, name)
    assert bq.evaluate(result, data, "recovery").summary["modules_recovered"] >= least
    if name == "auto":
        genes = result.patterns.to_masks()[0].astype(float)
        shared = np.triu(genes @ genes.T / np.minimum.outer(*[result.patterns.n_genes] * 2), 1)
        assert shared[result.activity.corr().abs().to_numpy() > 0.9].max() <= 0.1


@pytest.mark.parametrize("name", ["airway", "pasilla"])
def test_a_small_design_gives_limmas_genes_without_labels(public, name):
    expected = {*bq.read_gene_sets(public / "rnaseq/limma_first_100.gmt")[name]}
    first = bq.mine(bq.read(public / "rnaseq" / name / "counts.tsv.gz")).patterns[:3]
    assert any(len(expected & {*p.genes}) >= 90 and len(p.genes) <= 2500 for p in first)


def test_the_stress_response_is_on_under_stress(public):
    data = bq.read(public / "yeast/gasch2000.tsv.gz")
    ctt1 = data.to_frame().loc["YGR088W"]
    holders = [pattern for pattern in bq.mine(data).patterns if "YGR088W" in pattern.genes]
    assert ctt1[holders[0].conditions].mean() > 2 * ctt1.drop(holders[0].conditions).mean()


@pytest.mark.parametrize("name", ["ica", "nmf"])
def test_the_factoring_controls_find_small_modules(name):
    data = bq.source("planted", n_genes=1500, n_biclusters=3, bicluster_genes=25).load(bq.Run(0))
    result = bq.mine(data, bq.miner(name, n_components=4))
    assert bq.evaluate(result, data, "recovery").summary["ce"] > 0.9


def test_a_paired_design_keeps_both_directions_once_the_pairs_are_removed():
    rng = np.random.default_rng(0)
    values = rng.normal(8, 2, (3000, 4)).repeat(2, axis=1) + rng.normal(0, 0.2, (3000, 8))
    values[:600] += np.outer(np.tile([1, -1], 300), [0, 1.5] * 4)
    data = labelled(values, ["a", "b"] * 4, pair=list("ppqqrrss"))
    (pattern,) = bq.mine(data, adjust_for=["pair"]).patterns
    assert module_f1(pattern, 600) > 0.9
    assert abs(np.mean(pattern.gene_columns["sign"])) < 0.1
