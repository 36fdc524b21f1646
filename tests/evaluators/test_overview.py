import numpy as np
import pytest

import biquarry as bq
from helpers import cells, dataset, random_blocks, result_of

DATA = dataset(np.zeros((30, 70)))


@pytest.mark.parametrize("seed", range(3))
def test_equals_counting_cells(seed):
    patterns = random_blocks(np.random.default_rng(seed), (20, 70), 3)
    summary = bq.evaluate(result_of(DATA, patterns), DATA, "overview").summary
    covered = set().union(*map(cells, patterns))
    assert summary["cells_covered"] == len(covered)
    assert summary["genes_covered"] == len({gene for gene, _ in covered})
    assert summary["redundancy"] == 1 - len(covered) / sum(len(cells(p)) for p in patterns)
    assert summary["median_genes"] == np.median([len(p.genes) for p in patterns])


def test_an_empty_result_is_not_the_least_redundant():
    summary = bq.evaluate(result_of(DATA, []), DATA, "overview").summary
    assert summary["cells_covered"] == 0
    assert np.isnan(summary["redundancy"])
