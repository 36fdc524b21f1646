"""Each established miner against its definition and its worked examples."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import biquarry as bq
from biquarry_plugins.classic.genes_at_work.miner import log_expected
from helpers import dataset, labelled
from reference import classic as naive

rngs = st.integers(0, 10**6).map(np.random.default_rng)


def mined(data, name, **params):
    return bq.mine(data, bq.miner(name, **params), transform="none").patterns


def blocks(patterns):
    found = [
        (frozenset(patterns.rows(n)), frozenset(patterns.columns(n))) for n in range(len(patterns))
    ]
    assert len(set(found)) == len(found)
    return set(found)


def test_qubics_worked_example():
    up, other = [1, 1, -1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, -1, 1, 0]
    data = dataset([*[up] * 4, -np.array(up), *[other] * 3, np.eye(8)[7], np.eye(8)[0]])
    signs = {"name": "threshold", "value": 1, "sides": "both"}
    found = mined(data, "qubic", discretizer=signs)
    assert [(p.genes, p.conditions) for p in found] == [
        (["g0", "g1", "g2", "g3", "g4"], ["c0", "c1", "c2", "c3"]),
        (["g5", "g6", "g7"], ["c4", "c5", "c6"]),
    ]
    assert found[0].gene_columns["sign"] == [1, 1, 1, 1, -1]


def test_qualitative_levels():
    data = dataset([[-9, -8, -2, -1, 0, 1, 3, 5, 6, 7, np.nan]])
    levels = bq.discretizer("qualitative", q=1 / 3, ranks=2).discretize(data)
    assert levels.cuts.to_numpy().tolist() == [pytest.approx([-1, 2])]  # the median is 0.5
    assert levels.to_frame(data).iloc[0].tolist() == [
        *("down 1", "down 1", "down 2", "", "", ""),
        *("up 2", "up 2", "up 1", "up 1", ""),
    ]


def test_trend_levels():
    data = dataset([[0, 4, 4.1, 0, np.nan, 1]])
    levels = bq.discretizer("trend").discretize(data).to_frame(data)
    assert levels.iloc[0].tolist() == ["", "up", "level", "down", "", ""]


@given(rngs, st.sampled_from([0, 1, 2, 3]), st.integers(2, 3), st.integers(2, 3))
def test_pcluster_equals_brute_force(rng, delta, min_genes, min_conditions):
    values = np.where(rng.random((6, 5)) < 0.07, np.nan, rng.integers(0, 4, (6, 5)))
    sizes = {"delta": delta, "min_genes": min_genes, "min_conditions": min_conditions}
    expected = naive.pclusters(values, **sizes)
    assert blocks(mined(dataset(values), "pcluster", keep="all", **sizes)) == expected
    assert (
        blocks(mined(dataset(values), "pcluster", search="grow", keep="all", **sizes)) <= expected
    )


@given(rngs, st.integers(0, 2), st.booleans(), st.sampled_from(["error", "exclude"]))
def test_e_ccc_equals_brute_force(rng, errors, opposite, missing):
    values = np.where(rng.random((9, 6)) < 0.05, np.nan, rng.integers(0, 3, (9, 6)))
    steps = np.nan_to_num(np.sign(np.diff(values)) + 1, nan=-1)
    own = {"errors": errors, "min_genes": 3, "min_steps": 2, "opposite": opposite}
    given = {"discretizer": {"cut": 0}, "keep": "all", "alpha": 1, "missing": missing}
    found = mined(dataset(values, ordered=True), "e-ccc", **own, **given)
    assert blocks(found) == naive.e_ccc(steps, **own, gap=1 if missing == "error" else 9)


def test_e_cccs_chance_is_the_markov_chains():
    from biquarry_plugins.classic.e_ccc.kernels import Bounds, models_from

    rng = np.random.default_rng(0)
    symbols = np.hstack([np.zeros((3, 40)), rng.integers(0, 3, (3, 60))]).astype(np.int8)
    chain = np.zeros((3, 4, 4))
    chain[:, :3, :3] = 1 / 9  # all strings are equally likely, and 7 of the 27 are near a model
    members, models, scores, _ = models_from(symbols, chain, 0, Bounds(1, 1, 45, 3, 100, 99), 0)
    assert [0, 0, 0] in [model.tolist() for model in models]
    for rows, score in zip(members, scores, strict=True):
        assert score == pytest.approx(-stats.binom.logsf(len(rows) - 2, 99, 7 / 27))


@given(rngs, st.integers(1, 3), st.integers(2, 4))
def test_genes_at_work_equals_brute_force(rng, min_genes, min_cases):
    values = rng.normal(size=(10, 15))
    shares = np.array([naive.control_shares(row[:7], row[7:]) for row in values])
    own = {"delta": 0.3, "min_genes": min_genes, "min_cases": min_cases}
    given = {"case": "a", "keep": "all", "alpha": 1, "permutations": 0}
    found = mined(labelled(values, "a" * 7 + "b" * 8), "genes-at-work", **own, **given)
    assert blocks(found) == naive.genes_at_work(shares, **own)


def test_genes_at_works_worked_example():
    expected = np.exp(log_expected(12, 8, 0.15, np.array([3]), np.array([2])))
    assert expected == pytest.approx(5.94, abs=0.005)


@given(rngs)
def test_cheng_church_deletes_as_published(rng):
    from biquarry_plugins.classic.cheng_church.kernels import deleted

    values = rng.random((30, 9), np.float32)
    signs, columns = deleted(values, 0.03, 1.2)
    expected = naive.cheng_church_deletion(values.astype(float), 0.03, 1.2)
    assert (np.flatnonzero(signs).tolist(), columns.tolist()) == expected


@given(rngs)
def test_cheng_churchs_blocks_keep_the_bound_and_extend_grows_them(rng):
    values, areas = rng.normal(size=(60, 12)), []
    for extend in (False, True):
        found = mined(dataset(values), "cheng-church", delta=0.3, n_biclusters=3, extend=extend)
        for number, pattern in enumerate(found):
            block = values[np.ix_(found.rows(number), found.columns(number))]
            residue = naive.residues(block * np.c_[pattern.gene_columns["sign"]]).mean()
            assert residue == pytest.approx(pattern.scores["msr"], rel=1e-3)
            assert residue <= 0.3001
        areas.append(found.n_genes[0] * found.n_conditions[0])
    assert areas[1] >= areas[0]


def test_las_scores_as_published():
    values = np.random.default_rng(0).normal(size=(200, 30))
    values[:20, :6] -= 2.5
    (pattern,) = mined(dataset(values), "las", n_biclusters=1)
    k, m, mean = len(pattern.genes), len(pattern.conditions), pattern.scores["mean"]
    chance = math.log(math.comb(200, k) * math.comb(30, m)) + stats.norm.logcdf(
        mean * (k * m) ** 0.5
    )
    assert (k, m, pattern.scores["score"]) == (20, 6, pytest.approx(-chance, rel=1e-4))


@given(rngs, st.sampled_from([0, 0.2]))
def test_chains_equal_brute_force(rng, tolerance):
    from biquarry_plugins.classic.order_preserving.kernels import chain_lengths, common_order

    values = (3 * rng.normal(size=(5, 7))).astype(np.float32)
    order = rng.permutation(7)
    lengths, signs = chain_lengths(values.T.copy(), order, float(tolerance))
    lines = values[:, order] * signs[:, None]
    assert lengths.tolist() == [naive.longest_chain(line, tolerance) for line in lines]
    common = common_order(order.astype(np.int32), values[0].argsort().argsort().astype(np.int32))
    assert len(common) == max(naive.longest_chain(way * values[0, order], 0) for way in (1, -1))
    assert len(set(np.sign(np.diff(values[0, common])))) == 1


@given(rngs, st.integers(1, 5))
def test_best_partners_equal_brute_force(rng, count):
    from biquarry_plugins.classic.order_preserving.kernels import best_partners

    orders = np.argsort(rng.random((6, 7))).astype(np.int32)
    ranks, found = np.argsort(orders).astype(np.int32), np.zeros((6, 2), np.int64)
    best_partners(orders, np.vstack([ranks, ranks[:count]]).T.copy(), 0, count, found)
    for gene, (partner, length) in enumerate(found):
        lengths = {
            other: max(naive.longest_chain(way * ranks[other, orders[gene]], 0) for way in (1, -1))
            for other in (gene + 1 + np.arange(count)) % 6
        }
        assert lengths[partner] == length == max(lengths.values())


@given(rngs)
def test_the_worst_case_keeps_most_genes_out(rng):
    from biquarry_plugins.classic.genes_at_work.kernels import count_genes, without_worst_case

    shares = np.where(rng.random((60, 6)) < 0.05, -1, rng.random((60, 6)))
    held = rng.permutation(6) < rng.integers(3, 6)

    def count(cases):
        return np.sum((np.ptp(shares[:, cases], axis=1) <= 0.4) & (shares[:, cases] >= 0).all(1))

    fewer = without_worst_case(shares, held[None], 0.4)
    most = max(count(held & (np.arange(6) != case)) for case in np.flatnonzero(held))
    assert fewer.sum() == held.sum() - 1
    assert count_genes(shares, fewer, 0.4)[0] == count(fewer[0]) == most


def test_ordered_genes_gives_both_orders():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 30))
    values[:20, :8] = 3 + np.add.outer(rng.random(20), rng.random(8)) * 2
    values[5, :8] = 3 + 4 * rng.random(8)  # high, but out of order
    found = mined(dataset(values), "order-preserving", ordered_genes=True, tolerance=0)
    assert set(found.rows(0)) == set(range(20)) - {5}
    columns = found.columns(0)[np.argsort(found[0].condition_columns["rank"])]
    block = values[np.ix_(found.rows(0), columns)]
    assert block.shape == (19, 8)
    assert min(np.diff(block, axis=axis).min() for axis in (0, 1)) >= 0
