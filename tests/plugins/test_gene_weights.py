"""The gene columns `sign` and `weight` mean the same for every miner that gives them."""

import numpy as np
import pytest

import biquarry as bq
from helpers import dataset, labelled


def with_block(levels):
    """Noise in which the first 20 genes are shifted by `levels` in the first 8 conditions."""
    values = np.random.default_rng(0).normal(0, 0.3, (300, 150))
    values[:20, :8] += np.reshape(levels, (-1, 1))
    return dataset(values)


def mined(data, name, **params):
    return bq.mine(data, bq.miner(name, **params), transform="none").patterns


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("name", ["isa", "plaid", "qubic"])
def test_the_sign_is_the_direction_in_the_patterns_conditions(name, direction):
    best = mined(with_block(4 * direction), name)[0]
    assert {*best.conditions} <= {f"c{i}" for i in range(8)}
    signs = dict(zip(best.genes, best.gene_columns["sign"], strict=True))
    assert {signs[f"g{i}"] for i in range(20)} == {direction}


def test_plaids_weight_is_the_layers_mean_plus_the_genes_effect():
    levels = np.linspace(3, 6, 20)
    layer = mined(with_block(-levels), "plaid")[0]
    assert layer.gene_columns["weight"] == pytest.approx(levels, abs=0.4)
    assert np.mean(layer.gene_columns["weight"]) == pytest.approx(-layer.scores["mean"])
    assert layer.condition_columns["effect"] == pytest.approx(np.zeros(8), abs=0.3)


def test_a_gene_that_breaks_the_order_weighs_less():
    values = np.random.default_rng(0).normal(size=(200, 30))
    values[:20, :14] = np.linspace(-3, 3, 14)
    values[0, 3] = 3
    best = mined(dataset(values), "order-preserving")[0]
    weights = dict(zip(best.genes, best.gene_columns["weight"], strict=True))
    assert 0 < weights["g0"] < np.median([*weights.values()])


def test_fca_compares_weight_is_the_difference_of_the_classes_shares():
    values = [[1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0], [0] * 8]
    found = mined(labelled(values, "aaaabbbb"), "fca-compare", discretizer="threshold")
    assert [(p.genes, p.gene_columns["weight"]) for p in found] == [(["g0", "g1"], [1, 0.5])]


def test_fmacas_signs_follow_the_intervals_and_its_weights_the_memberships():
    rng = np.random.default_rng(0)
    data = dataset(np.outer([1, 1, -1, -1], rng.normal(size=200)) + rng.normal(0, 0.3, (4, 200)))
    frame, patterns = data.to_frame(), mined(data, "fmaca", k=1, output="patterns")
    seen = set()
    for pattern in patterns:
        shifts = frame.loc[pattern.genes, pattern.conditions].mean(axis=1)
        for shift, sign in zip(shifts, pattern.gene_columns["sign"], strict=True):
            if abs(shift) > 0.7:
                seen.add((np.sign(shift), sign))
    assert seen == {(1, 1), (-1, -1)}
    result = bq.mine(data, bq.miner("fmaca", k=2, output="clusters"))
    for cluster in result.patterns:
        memberships = result.tables["memberships"].loc[cluster.genes, cluster.notes["mode"]]
        assert cluster.gene_columns["weight"] == memberships.tolist()
