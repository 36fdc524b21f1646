"""The kit's test against chance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry import kit
from biquarry_plugins.auto.modules.search import Search


@given(st.integers(0, 10**6), st.sampled_from([10, 80]))
def test_null_values_keep_each_genes_values_in_each_stratum_and_the_gaps(seed, n_genes):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((n_genes, 12)) < 0.2, np.nan, rng.poisson(3, (n_genes, 12)))
    strata = rng.integers(3, size=12)
    permuted = kit.null_values(values, rng, strata)
    assert (np.isnan(permuted) == np.isnan(values)).all()
    for own in (strata == stratum for stratum in range(3)):
        np.testing.assert_array_equal(np.sort(permuted[:, own]), np.sort(values[:, own]))


def test_null_values_keep_each_samples_level_and_noise_but_no_module():
    rng = np.random.default_rng(0)
    values = rng.normal(rng.normal(0, 0.5, 60), rng.lognormal(0, 0.4, 60), (3000, 60))
    values[:30] += 2 * rng.normal(size=60)
    permuted = kit.null_values(values, rng)
    assert permuted.mean(axis=0) == pytest.approx(values.mean(axis=0), abs=0.2)
    assert permuted.std(axis=0) == pytest.approx(values.std(axis=0), rel=0.2)
    assert np.median(np.corrcoef(permuted[:30])) < 0.3 < 0.6 < np.median(np.corrcoef(values[:30]))


def correlations(values):
    standard = kit.standardised(values)
    return (standard @ standard.T)[np.triu_indices(len(values), 1)]


def modules(values):
    return Search(values, bq.Run(threads=1)).surprises


@pytest.mark.parametrize(("search", "n_draws"), [(correlations, 400), (modules, 100)])
@pytest.mark.slow
def test_real_searches_pass_the_threshold_no_more_often_than_it_says(search, n_draws):
    """In samples of unequal level and noise, with gaps, where a plain shuffle is passed mostly."""
    run, passed = bq.Run(threads=1), 0
    with kit.single_threaded():
        for _ in range(n_draws):
            levels, noises = run.rng.normal(0, 0.3, 20), run.rng.lognormal(0, 0.4, 20)
            values = run.rng.normal(levels, noises, (120, 20))
            values[run.rng.random(values.shape) < 0.05] = np.nan
            threshold = kit.chance_threshold(search, values, run, n_searches=2, error_rate=0.1)
            passed += search(values).max() > threshold.score
    assert 0.01 <= passed / n_draws <= 0.15


def test_rare_genes_keep_each_samples_values():
    rng = np.random.default_rng(0)
    values, counts = rng.normal(size=(200, 10)), np.append(np.linspace(1, 40, 100), [500] * 100)
    offsets, values[:5, :6] = np.arange(5.0)[:, None] * 10, 0
    values[:5] += offsets
    permuted = kit.null_values(values, rng, counts=counts)
    assert np.allclose(
        np.sort(permuted[:5] - offsets, axis=0), np.sort(values[:5] - offsets, axis=0)
    )
    assert np.array_equal(np.sort(permuted[100:]), np.sort(values[100:]))
    assert np.mean(permuted == values) < 0.25


def test_prepared_counts_tell_their_typical_counts():
    means = np.geomspace(5, 5000, 200)
    counts = np.random.default_rng(0).poisson(means[:, None], (200, 30))
    data = bq.Dataset(counts, [f"g{n}" for n in range(200)], [f"s{n}" for n in range(30)])
    assert np.allclose(kit.typical_counts(bq.prepare(data)), means, rtol=0.3)
