from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry import kit
from helpers import block, cells, dataset, structure_free
from reference import range_support as naive


def planted(seed, **params):
    return bq.source("planted", **{"pattern": "range", "errors": 0.1} | params).load(bq.Run(seed))


def small(seed):
    """Overlapping modules with ties, zeros and missing values."""
    sizes = {"n_genes": 90, "n_conditions": 50, "n_biclusters": 2, "bicluster_genes": 20}
    data = planted(seed, **sizes, overlap=0.2, noise=0.2, missing=0.03)
    return data.with_values(data.values.round(1))


def assert_true_to_the_definition(result, data, patterns):
    params, table = result.provenance["params"], data.to_frame().to_dict()
    for pattern in patterns:
        support, conditions, errors = naive.describe(
            table, pattern.genes, params["alpha"], params.get("epsilon", 0)
        )
        assert (set(pattern.conditions), pattern.errors) == (conditions, errors)
        assert pattern.scores["range_support"] == pytest.approx(support, rel=1e-5)
        assert support >= params["min_support"] * (1 - 1e-6)
        assert len(pattern.genes) >= params["min_genes"]
        worst = max(Counter(gene for gene, _ in errors).values(), default=0)
        assert worst <= params.get("max_gene_errors", 0) * len(conditions)


def contents(result):
    return [(sorted(p.genes), sorted(p.conditions), p.errors) for p in result.patterns]


@given(
    st.integers(0, 999),
    st.sampled_from(
        [
            {},
            {"alpha": 1, "epsilon": 0.5},
            {"max_gene_errors": 0.15},
            {"min_support": 22, "min_genes": 3},
            {"max_genes": 8},
        ]
    ),
)
def test_every_pattern_meets_the_definition_at_the_recorded_parameters(seed, params):
    result = bq.mine(data := small(seed), bq.miner("et-bicluster", keep="all", **params))
    assert 0 < result.patterns.n_genes.max() <= params.get("max_genes", 90)
    assert len({frozenset(pattern.genes) for pattern in result.patterns}) == len(result.patterns)
    assert_true_to_the_definition(result, data, result.patterns)


def test_rap_grows_too():
    result = bq.mine(data := planted(0, errors=0, n_genes=400), bq.miner("rap", search="grow"))
    assert result.patterns.n_genes.min() > 10
    assert_true_to_the_definition(result, data, result.patterns)
    with pytest.raises(bq.InputError, match="search=exhaustive"):
        bq.miner("rap", search="grow", keep="closed")


def test_surprise_is_the_likelihood_ratio_less_the_choices():
    pattern = bq.mine(data := small(0), "et-bicluster").patterns[0]
    assert data.to_frame().loc[pattern.genes, pattern.conditions].isna().any(axis=None)
    assert pattern.scores["surprise"] == pytest.approx(
        naive.surprise(data.to_frame(), pattern, 0.5)
    )


@pytest.mark.parametrize("n_genes", [5, 37, 500])
def test_sets_that_scan_together_each_get_their_best_other_genes(n_genes):
    from biquarry_plugins.range.grow_kernels import POOL, scan

    rng = np.random.default_rng(n_genes)
    values, targets = rng.random((n_genes, 32), np.float32), rng.random((3, 3, 32), np.float32)
    members, pools = rng.integers(n_genes, size=(3, 2), dtype=np.int32), np.empty((3, POOL), int)
    scan(values, targets, members, pools)
    for (centres, inverse_widths, weights), own, pool in zip(targets, members, pools, strict=True):
        fits = (1 - ((values - centres) * inverse_widths) ** 2).clip(0) @ weights
        best = np.sort(np.delete(fits, own))[::-1][:POOL]
        assert fits[pool[: len(best)]] == pytest.approx(best, rel=1e-5)
        assert (pool[len(best) :] == -1).all()
        assert not np.isin(own, pool).any()


@pytest.mark.parametrize(("other", "alone"), [(0, 1 / 8), (2, 18 * 36 * 39 / (57 * 49 * 57))])
def test_a_worked_surprise(other, alone):
    from biquarry_plugins.range.grow_kernels import Sorted, log_likelihood_ratio
    from biquarry_plugins.range.matrix import RangeMatrix

    # The range of c0 is 2 to 3. g0 and g1 lie in it, g2 is an error, and g3 was not measured.
    # Together: 2/3 * 2/3 * 1/3 = 4/27. Alone: g0 lies in it with 1/4, g1 with 2/3, and g2 outside
    # it with 3/4, which makes 1/8. Three of the four genes count.
    # If g4 lies in it too, where 8/18 of a gene is expected, the odds rise by 2 / (1 + 8/18), and
    # the three probabilities are 18/57, 36/49 and 39/57.
    values = np.array(
        [[2, 0, 5, -2], [3, 2.5, np.nan, 1], [-1, 2, 0, 9], [np.nan, 2, 2, 2], [other, 0, 1, 1]]
    )
    expected = 3 / 4 * np.log(4 / 27 / alone)
    # There are 5 ways to choose the genes, and 4 to choose the condition.
    found = naive.surprise(dataset(values).to_frame(), block(range(4), [0]), 0.5)
    assert found == pytest.approx(expected - np.log(5 * 4))
    matrix = RangeMatrix.of(dataset(values), 0.5, 0)
    members = matrix.genes.get_indexer(["g0", "g1", "g2", "g3"]).astype(np.int32)
    entries = matrix.values, matrix.gaps, Sorted(*matrix.ordered)
    found = log_likelihood_ratio(*entries, matrix.ratio, members, np.float32([2 / 9, 0, 0, 0]))
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("kind", "seed"), [("shallow libraries", 106), ("per million", 103)])
@pytest.mark.slow
def test_genes_without_reads_in_the_same_samples_are_no_module(kind, seed):
    assert not bq.mine(structure_free(kind, seed), "rap", seed=seed).patterns


@pytest.mark.slow
def test_planted_modules_are_recovered_far_better_than_by_rap():
    miners = ["et-bicluster", "rap"]
    scores = [
        [bq.evaluate(bq.mine(d, m), d, "recovery").summary["ce"] for m in miners]
        for d in map(planted, range(4))
    ]
    ours, rap = np.mean(scores, axis=0)
    assert ours >= max(0.9, 2 * rap)


def test_a_module_larger_than_the_pool_is_whole():
    data = planted(0, n_biclusters=1, bicluster_genes=450)
    assert bq.evaluate(bq.mine(data, "et-bicluster"), data, "recovery").summary["ce"] > 0.98


@pytest.mark.parametrize("draw", ["standard_normal", "standard_cauchy"])
@pytest.mark.slow
def test_noise_gives_nothing(draw):
    rng = np.random.default_rng(0)
    results = [
        bq.mine(dataset(getattr(rng, draw)((300, 40))), "et-bicluster", transform="none", seed=s)
        for s in range(10)
    ]
    assert sum("Nothing stood out" in repr(r) and not len(r.patterns) for r in results) >= 9


@pytest.mark.parametrize("seed", range(3))
def test_units_order_and_threads_change_nothing(seed):
    data, rng = small(seed), np.random.default_rng(seed)
    miner = bq.miner("et-bicluster", keep="all")
    expected = contents(bq.mine(data, miner, transform="none", threads=1))
    assert expected
    for other in (
        data.with_values(data.values * 10),
        data.with_values(data.values * 0.1),
        data.take(rng.permutation(90), rng.permutation(50)),
    ):
        assert contents(bq.mine(other, miner, transform="none", threads=2)) == expected


@pytest.mark.parametrize("values", [[[1.0, 2.0]], [[0.0]] * 9, [[np.nan] * 3] * 9, [[2.0] * 9] * 9])
@pytest.mark.parametrize("transform", ["none", "auto"])
def test_degenerate_data_give_nothing(values, transform):
    assert len(bq.mine(dataset(values), "et-bicluster", transform=transform).patterns) == 0


def test_covered_seeds_are_skipped():
    grown = kit.grow_uncovered(
        np.arange(200), lambda s: s, lambda s: np.arange(s, s + 60), bq.Run()
    )
    assert grown == [*range(32), *range(91, 123), *range(182, 200)]


@pytest.mark.slow
def test_yeast_stress(public):
    data = bq.read(public / "yeast/gasch2000.tsv.gz")
    result = bq.mine(data, "et-bicluster")
    judge = bq.evaluator("enrichment", gene_sets=public / "genesets/yeast_go_bp.gmt.gz")
    assert bq.evaluate(result, data, judge).summary["terms_enriched"] >= 400
    assert 300 < len(result.patterns) <= 500
    again = bq.mine(data, "et-bicluster", seed=1)
    assert len(again.patterns) == pytest.approx(len(result.patterns), rel=0.1)
    assert len(set(result.patterns.gene_rows)) >= 2000
    for a, b in combinations(map(cells, result.patterns), 2):
        assert len(a & b) <= min(len(a), len(b)) / 2
    assert_true_to_the_definition(result, data, result.patterns[::25])
    null = data.with_values(kit.shuffled(data.values, np.random.default_rng(1)))
    assert len(bq.mine(null, "et-bicluster", top_genes=2000).patterns) == 0
