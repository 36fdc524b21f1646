import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from helpers import cells, dataset, judged
from reference import seed_based as naive

EXAMPLE = np.array(
    [[1, 3, 5, 2, 4], [2, 4, 6, 3, 9], [0, 2, 4, 8, 3], [5, 7, 9, 6, 0], [3, 9, 0, 7, 1]], float
)


def exhaustive(values, threads=None, **params):
    miner = bq.miner("seed-based", **{"search": "exhaustive", "keep": "all"} | params)
    return bq.mine(dataset(values), miner, transform="none", threads=threads).patterns


def as_sets(patterns):
    return {
        (frozenset(patterns.rows(n).tolist()), frozenset(patterns.columns(n).tolist()))
        for n in range(len(patterns))
    }


def ce(data):
    return bq.evaluate(bq.mine(data, "seed-based"), data, "recovery").summary["ce"]


def planted(seed, **params):
    return bq.source("planted", pattern="shift", **params).load(bq.Run(seed))


def test_the_worked_example():
    three, four = (
        (frozenset([0, 1, 3]), frozenset(range(4))),
        (frozenset(range(4)), frozenset(range(3))),
    )
    assert naive.of_seed(EXAMPLE, 0, 0, 0.5, 3, 3) == {three}  # the seed g3 then adds the other
    assert as_sets(exhaustive(EXAMPLE, epsilon=0.5, min_genes=3, min_conditions=3)) == {three, four}
    assert as_sets(exhaustive(EXAMPLE, epsilon=0.5, min_genes=4, min_conditions=3)) == {four}


@given(
    st.integers(0, 999),
    st.sampled_from([(9, 6), (70, 4)]),
    st.sampled_from([0, 0.1, 0.2, 50]),
    st.integers(1, 4),
    st.integers(1, 4),
)
def test_exhaustive_equals_brute_force_within_the_bound(
    seed, shape, epsilon, min_genes, min_conditions
):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(shape) < 0.1, np.nan, rng.integers(0, 5, shape) / 10)
    found = exhaustive(
        values, 1 + seed % 2, epsilon=epsilon, min_genes=min_genes, min_conditions=min_conditions
    )
    expected = naive.biclusters(values, epsilon, min_genes, min_conditions)
    assert (len(found), as_sets(found)) == (len(expected), expected)
    assert not (
        judged(dataset(values), found, "coherence").per_pattern["msr"] > epsilon**2 + 1e-12
    ).any()


def test_an_explosion_is_refused():
    values = np.random.default_rng(0).normal(size=(60, 70))
    with pytest.raises(bq.InputError, match=r"max_steps.*min_conditions"):
        exhaustive(values, epsilon=2, max_steps=10**7)
    with pytest.raises(bq.InputError, match="max_patterns"):
        exhaustive(values[:, :8], epsilon=1, max_patterns=10)


@pytest.mark.parametrize(("noise", "least"), [(0.1, 0.95), (0.25, 0.8)])
@pytest.mark.slow
def test_planted_shifts_are_recovered(noise, least):
    assert np.mean([ce(planted(seed, noise=noise)) for seed in range(4)]) >= least


@pytest.mark.parametrize("draw", ["standard_normal", "standard_exponential"])
@pytest.mark.slow
def test_noise_gives_nothing(draw):
    rng = np.random.default_rng(0)
    results = [
        bq.mine(dataset(getattr(rng, draw)((200, 40))), "seed-based", transform="none", seed=s)
        for s in range(10)
    ]
    assert sum("Nothing stood out" in repr(result) for result in results) >= 9


def test_levels_units_order_and_threads_change_nothing():
    data, rng = planted(0, n_genes=400, missing=0.02), np.random.default_rng(0)

    def found(other, threads=2):
        return list(
            map(cells, bq.mine(other, "seed-based", transform="none", threads=threads).patterns)
        )

    expected = found(data, threads=1)
    assert len(expected) >= 5
    assert found(data.with_values(data.values + rng.normal(0, 20, (400, 1)))) == expected
    assert found(data.with_values(data.values * 10)) == expected
    assert found(data.take(rng.permutation(400), rng.permutation(100))) == expected


def test_flat_genes_form_no_pattern():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 40))
    values[:60], values[60:80], values[80:120, :20] = (
        0.05 * values[:60],
        7,
        0.05 * values[80:120, :20],
    )
    assert not len(bq.mine(dataset(values), "seed-based", transform="none").patterns)


@pytest.mark.parametrize("search", ["grow", "exhaustive"])
@pytest.mark.parametrize("values", [[[1.0, 2.0]], [[0.0]] * 9, [[np.nan] * 6] * 9])
def test_degenerate_data_give_nothing(values, search):
    assert not len(bq.mine(dataset(values), bq.miner("seed-based", search=search)).patterns)


@pytest.mark.slow
def test_unibics_shift_patterns(public):
    scores, rng = [], np.random.default_rng(0)
    for path in sorted(public.glob("synthetic/unibic/*typeV_*.tsv.gz")):
        data = bq.read(path, truth=str(path).replace(".tsv.gz", ".truth.json"))
        scores.append(ce(data.take(*map(rng.permutation, data.values.shape))))
    assert len(scores) == 7
    assert np.mean(scores) >= 0.9


@pytest.mark.slow
def test_yeast_stress(public):
    data = bq.read(public / "yeast/gasch2000.tsv.gz")
    result, frame = bq.mine(data, "seed-based", top_genes=2000), data.to_frame()
    judge = bq.evaluator("enrichment", gene_sets=public / "genesets/yeast_go_bp.gmt.gz")
    assert bq.evaluate(result, data, judge).summary["terms_enriched"] >= 250
    for pattern in result.patterns:
        block = frame.loc[pattern.genes, pattern.conditions]
        assert block.var(axis=1).min() > pattern.scores["msr"] / 2
        assert block.mean().var() > pattern.scores["msr"]


@given(st.integers(0, 10**6))
def test_profiles_are_matched_at_their_best_shift(seed):
    from biquarry_plugins.seed_based.grow_kernels import SHIFTS, match_profile, transposed_rows

    rng = np.random.default_rng(seed)
    values, merit = rng.random((2, 700, 8), np.float32) * 3
    rows, columns = rng.permutation(700)[:600], rng.permutation(8)[:5]
    scores, offsets = np.empty((2, 600), np.float32)
    turned = transposed_rows(values, rows), transposed_rows(merit, rows)
    match_profile(*turned, columns, values[0], 0.75, scores, offsets)

    def total(offset):
        gaps = (values[rows] - values[0] - np.reshape(offset, (-1, 1))) / 0.75
        return (merit[rows] * (1 - gaps**2).clip(0))[:, columns].sum(axis=1)

    assert scores == pytest.approx(np.max([total(0.75 * s) for s in SHIFTS], axis=0), abs=1e-3)
    assert scores == pytest.approx(total(offsets), abs=1e-3)
