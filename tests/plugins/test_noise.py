"""A miner that tests against chance finds nothing in noise, whatever its gaps and tails."""

from dataclasses import replace

import numpy as np
import pytest

import biquarry as bq
from helpers import block, cells, dataset, labelled

SHAPE = 300, 30
MINERS = ["bimax", "fca", "et-bicluster", "rap", "isa", "las", "plaid", "order-preserving"]
MINERS += ["e-ccc", "genes-at-work"]
FOUNDERS = ["et-bicluster", "rap", "seed-based", "fca", "fmaca"]


def with_gaps(chance):
    return lambda rng: np.where(rng.random(SHAPE) < chance, np.nan, rng.normal(size=SHAPE))


NOISES = {
    "normal": with_gaps(0),
    "half missing": with_gaps(0.5),
    "poor arrays": with_gaps(np.repeat([0.1, 0.9], 15)),
    "joined studies": with_gaps(np.outer(np.arange(300) < 100, np.arange(30) < 22)),
    "heavy tails": lambda rng: rng.standard_t(3, SHAPE),
    "unequal spreads": lambda rng: rng.normal(size=SHAPE) * rng.lognormal(0, 0.6, (300, 1)),
}


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.slow
def test_noise_gives_nothing(name):
    """Each test errs a few times in a hundred, so one stray pattern may pass."""
    results = [
        bq.mine(replace(labelled(draw(np.random.default_rng(1)), "ab" * 15), ordered=True), name)
        for draw in NOISES.values()
    ]
    assert sum(len(result.patterns) for result in results) <= 1
    assert all(result.patterns or result.provenance["notes"][-1][:2] == "No" for result in results)


def test_e_ccc_finds_no_course_in_many_genes_of_noise():
    data = bq.source(
        "planted", pattern="time-course", n_genes=8000, n_conditions=30, n_biclusters=0
    )
    drawn = data.load(bq.Run())
    assert bq.mine(drawn, bq.miner("e-ccc", shuffle=False)).patterns
    assert not bq.mine(drawn, "e-ccc").patterns


@pytest.mark.parametrize("name", ["bimax", "fca"])
def test_a_small_lattice_keeps_the_concept_that_beats_chance(name):
    values = np.random.default_rng(0).normal(size=(2000, 6))
    values[:150, :3] += 4
    first = bq.mine(labelled(values, "ababab"), name, transform="none").patterns[0]
    assert first.conditions == ["c0", "c1", "c2"]
    assert np.mean([int(gene[1:]) < 150 for gene in first.genes]) > 0.95


def test_a_common_attribute_makes_no_pattern_of_noise(tmp_path):
    (tmp_path / "a.gmt").write_text("\t".join(["family", "", *(f"g{n}" for n in range(400))]))
    data = dataset(np.random.default_rng(0).normal(size=(1000, 12)))
    assert not bq.mine(data, bq.miner("fca", attributes=tmp_path / "a.gmt")).patterns


def test_a_binary_matrix_keeps_its_blocks_whatever_chance_would_give():
    values = np.zeros((200, 10))
    values[:40] = 1
    assert cells(bq.mine(dataset(values), "bimax").patterns[0]) == cells(
        block(range(40), range(10))
    )


def test_a_strong_block_hides_no_faint_one_from_las():
    values = np.random.default_rng(0).normal(size=(500, 40))
    values[:50, :20] += 4
    values[50:65, 25:31] += 2
    found = [cells(pattern) for pattern in bq.mine(dataset(values), "las").patterns]
    assert max(len(own & cells(block(range(50, 65), range(25, 31)))) for own in found) >= 80


def shallow_libraries(rng):
    means = rng.lognormal(3, 2, (1000, 1)) * np.repeat([0.1, 1], [4, 36])
    return rng.negative_binomial(10, 10 / (10 + means))


def unequal_depths(rng):
    return rng.poisson(rng.lognormal(3, 2, (1000, 1)) * np.geomspace(0.3, 3, 40))


def unequal_noise(rng):
    return rng.normal(size=(1000, 40)) * rng.lognormal(0, 0.4, 40)


@pytest.mark.parametrize("name", [*FOUNDERS, "order-preserving"])
@pytest.mark.parametrize("draw", [shallow_libraries, unequal_depths, unequal_noise])
@pytest.mark.slow
def test_unequal_samples_give_nothing(name, draw):
    assert not bq.mine(dataset(draw(np.random.default_rng(0))), name).patterns


@pytest.mark.parametrize("name", FOUNDERS)
def test_the_order_of_the_rows_changes_no_pattern(name):
    drawn = bq.source("planted", pattern="plaid", n_genes=400).load(bq.Run(1))
    data = dataset(drawn.values)
    first, second = (bq.mine(d, name).patterns for d in (data, data.take(slice(None, None, -1))))
    assert first
    assert [*map(cells, first)] == [*map(cells, second)]


def test_a_hundred_genes_of_noise_have_no_concept():
    assert not bq.mine(dataset(np.random.default_rng(0).normal(size=(100, 12))), "fca").patterns


def test_bimax_finds_low_blocks_too():
    values = np.random.default_rng(0).normal(size=(500, 40))
    values[:40, :8] += 6
    values[40:80, 8:16] -= 6
    patterns = bq.mine(dataset(values), "bimax", transform="none").patterns
    signs = {int(p.genes[0][1:]) // 40: set(p.gene_columns["sign"]) for p in patterns}
    assert signs == {0: {1}, 1: {-1}}


def test_genes_that_lack_the_same_samples_hide_no_order():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 40))
    values[400:, 20:] = np.nan
    values[:40, :10] = np.linspace(-2, 2, 10) + 0.05 * rng.normal(size=(40, 10))
    first = bq.mine(dataset(values), "order-preserving").patterns[0]
    assert sum(int(gene[1:]) < 40 for gene in first.genes) >= 38


def test_rap_grows_whole_range_patterns_at_its_defaults():
    data = bq.source("planted", pattern="range").load(bq.Run(3))
    assert bq.evaluate(bq.mine(data, "rap"), data, "recovery").summary["ce"] >= 0.95


def test_genes_that_are_always_up_hide_no_concept():
    values = np.random.default_rng(0).normal(scale=0.5, size=(2000, 60))
    values[:30, :10] += 4
    values[1950:] += 2
    first = bq.mine(dataset(values), "fca", transform="none").patterns[0]
    assert cells(first) >= cells(block(range(30), range(10)))
