"""Without labels, FMACA gives signed modules."""

import numpy as np
import pytest

import biquarry as bq
from biquarry_plugins.fmaca.clusters import greedy_modes
from helpers import dataset

SIGNS = np.repeat([1, -1], [25, 15])


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 60))
    for first in (0, 40, 80):
        values[first : first + 40] += 1.5 * np.outer(SIGNS, rng.normal(size=60))
    return dataset(values)


@pytest.mark.parametrize("params", [{}, {"k": 12}, {"max_genes": 80}])
def test_each_module_comes_once_with_its_signs(data, params):
    patterns = bq.mine(data, bq.miner("fmaca", **params)).patterns
    assert len(patterns) == 3
    for pattern in patterns:
        rows = [int(gene[1:]) for gene in pattern.genes]
        signs = dict(zip(rows, pattern.gene_columns["sign"], strict=True))
        first = rows[0] // 40 * 40
        assert [signs.get(row) for row in range(first, first + 40)] == SIGNS.tolist()
        assert len(rows) <= 43


def test_the_seed_changes_no_cluster(data):
    first, second = (bq.mine(data, "fmaca", seed=seed).tables["clusters"] for seed in (0, 1))
    assert first.equals(second)


def test_each_greedy_mode_adds_most():
    table = np.random.default_rng(0).integers(1000, size=(70, 70)).astype(np.uint16)
    modes = []
    for _ in range(5):
        others = [gene for gene in range(70) if gene not in modes]
        modes.append(max(others, key=lambda gene: table[[*modes, gene]].max(axis=0).sum()))
    assert greedy_modes(table, 5).tolist() == modes
