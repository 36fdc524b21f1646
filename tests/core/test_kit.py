import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry import kit
from helpers import cells, dataset, random_blocks
from reference import kit as naive
from reference.range_support import residue

PARTS = {"genes": lambda pattern: set(pattern.genes), "cells": cells}


def some_patterns(seed, shape, count):
    rng = np.random.default_rng(seed)
    data = dataset(rng.normal(size=shape))
    return data, bq.PatternSet.of(random_blocks(rng, shape, count), data.genes, data.conditions)


@given(st.integers(0, 999), st.sampled_from([*PARTS]), st.sampled_from([0, 0.25, 0.5, 1]))
def test_top_skips_near_copies(seed, overlap, share):
    _, patterns = some_patterns(seed, (12, 70), 30)
    parts, order, taken = [PARTS[overlap](p) for p in patterns], np.arange(30)[::-1].copy(), []
    for a in order:
        if all(
            len(parts[a] & parts[b]) <= share * min(len(parts[a]), len(parts[b])) for b in taken
        ):
            taken.append(a)
    assert kit.top(patterns, order, overlap, 6, share).tolist() == taken[:6]


@pytest.mark.parametrize("block_size", [7, 4096])
@pytest.mark.parametrize("overlap", PARTS)
@pytest.mark.parametrize("seed", range(3))
def test_maximal_keeps_one_of_each_outermost(seed, overlap, block_size, monkeypatch):
    monkeypatch.setattr("biquarry.kit.selection._BLOCK", block_size)
    _, patterns = some_patterns(seed, (11, 5), 300)
    patterns = patterns[patterns.n_genes < 7]
    parts = [PARTS[overlap](p) for p in patterns]
    expected = [
        i for i, a in enumerate(parts) if parts.index(a) == i and not any(a < b for b in parts)
    ]
    assert kit.maximal(patterns, overlap, bq.Run()).tolist() == expected


@given(st.integers(0, 999))
def test_residues(seed):
    data, patterns = some_patterns(seed, (6, 70), 3)
    expected = [residue(data.to_frame(), pattern) for pattern in patterns]
    assert kit.squared_residues(patterns, data.values) == pytest.approx(expected)


@pytest.mark.parametrize("width", [1, 63, 64, 65, 129])
def test_bits_round_trip(width):
    mask = np.random.default_rng(width).random((5, width)) < 0.5
    assert (kit.unpack(kit.pack(mask), width) == mask).all()
    assert (kit.count_bits(kit.pack(mask)) == mask.sum(axis=1)).all()


@pytest.mark.parametrize("n_searches", [1, 10, 49])
def test_the_chance_ceiling_is_passed_about_as_often_as_it_says(n_searches):
    rng, passed = np.random.default_rng(0), 0
    for _ in range(2000):
        scores = rng.exponential(size=(n_searches + 1, 100))
        passed += scores[0].max() > kit.chance_ceiling(np.sort(scores[1:], None)[-25:], n_searches)
    assert 10 <= passed <= 60


@given(st.integers(0, 10**6))
def test_rows_with_gaps_are_shuffled_filled_and_ranked(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((5, 9)) < 0.3 * (np.arange(9) > 0), np.nan, rng.random((5, 9)))
    mixed, gaps = kit.shuffled(values, rng), np.isnan(values)
    assert (np.isnan(mixed) == gaps).all()
    np.testing.assert_array_equal(np.sort(mixed), np.sort(values))
    means = np.nanmean(values, axis=1, keepdims=True)
    np.testing.assert_allclose(kit.filled(values), np.where(gaps, means, values))
    shares = rng.random(3)
    np.testing.assert_allclose(
        kit.row_quantiles(values, shares), np.nanquantile(values, shares, axis=1).T
    )


def with_gaps(rng, shape):
    """Its first row is empty, and its second is constant at a value whose mean is inexact."""
    values = rng.normal(size=shape)
    values[0], values[1] = np.nan, 0.1
    return np.where(rng.random(shape) < 0.2, np.nan, values)


@given(st.integers(0, 10**6))
def test_rows_are_standardised_over_their_observed_values(seed):
    values = with_gaps(np.random.default_rng(seed), (6, 9))
    expected = [naive.z_scores(row) for row in values]
    np.testing.assert_allclose(kit.standardised(values), expected, atol=1e-9)
    assert kit.standardised(values.astype(np.float32)).dtype == np.float32


@given(st.integers(0, 10**6), st.sampled_from([None, 1, 4]))
def test_otsus_split_leaves_the_least_variance_within_the_groups(seed, max_upper):
    values = np.random.default_rng(seed).normal(size=9)
    is_upper, share = kit.otsu_split(values, max_upper)
    expected, expected_share = naive.best_split(values, max_upper or 8)
    assert (is_upper.tolist(), share) == (expected.tolist(), pytest.approx(expected_share))


@pytest.mark.parametrize("n", [1, 3])
def test_equal_values_have_no_variance_to_split(n):
    assert kit.otsu_split(np.full(n, 0.1))[1] == 0


@pytest.mark.parametrize("count", [1, 5, 99])
def test_nearest_neighbours_are_the_most_correlated(count, monkeypatch):
    monkeypatch.setattr("biquarry.kit.neighbours._TILE_ROWS", 7)
    values = with_gaps(np.random.default_rng(count), (30, 12))
    profiles, table = kit.unit_profiles(values), naive.correlations(values)
    best = -np.sort(-table)[:, :count]
    neighbours, correlations = kit.nearest_neighbours(profiles, count, bq.Run(threads=1))
    np.testing.assert_allclose(correlations, best, atol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(table, neighbours, 1), best, atol=1e-5)
    assert all(len(set(row)) == len(row) for row in neighbours)
    assert (kit.nearest_neighbours(profiles, count, bq.Run(threads=3))[0] == neighbours).all()
    some = kit.nearest_neighbours(profiles, count, bq.Run(), queries=profiles[::4])[1]
    np.testing.assert_allclose(some, best[::4], atol=1e-5)
