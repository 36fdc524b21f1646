"""A miner that tests against chance finds nothing in noise, whatever its gaps and tails."""

from dataclasses import replace

import numpy as np
import pytest

import biquarry as bq
from helpers import block, cells, dataset, labelled

SHAPE = 300, 30
MINERS = ["bimax", "fca", "et-bicluster", "rap", "isa", "las", "plaid", "order-preserving"]
MINERS += ["e-ccc", "genes-at-work"]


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
