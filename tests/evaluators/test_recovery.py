from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, consensus_score

import biquarry as bq
from helpers import block, cells, dataset, judged, labelled, random_blocks
from reference import measures as naive

EMPTY = dataset(np.zeros((12, 9)))


def recovery(found, truth):
    data = replace(EMPTY, truth=bq.PatternSet.of(truth, EMPTY.genes, EMPTY.conditions))
    return judged(data, found, "recovery").summary


@given(st.integers(0, 999), st.integers(1, 5), st.integers(1, 5))
def test_equals_the_definitions_for_unequal_numbers_of_patterns(seed, n_found, n_true):
    rng = np.random.default_rng(seed)
    found, truth = (random_blocks(rng, (12, 9), count) for count in (n_found, n_true))
    masks = [bq.PatternSet.of(p, EMPTY.genes, EMPTY.conditions).to_masks() for p in (found, truth)]
    expected = {"ce": naive.ce(found, truth), "consensus": consensus_score(*masks)}
    for prefix, part in (("", lambda pattern: set(pattern.genes)), ("cell_", cells)):
        expected[f"{prefix}recovery"] = naive.mean_best(truth, found, part)
        expected[f"{prefix}relevance"] = naive.mean_best(found, truth, part)
    assert recovery(found, truth) == pytest.approx(expected)
    assert recovery(truth, found)["ce"] == pytest.approx(expected["ce"])


@pytest.mark.parametrize("overlap", [0, 0.3])
def test_the_truth_scores_1_in_any_order(overlap):
    data = bq.source("planted", overlap=overlap).load(bq.Run(0))
    summary = judged(data, list(data.truth)[::-1], "recovery").summary
    measures = bq.evaluator("recovery").measures.keys() - {"modules_recovered"}
    assert summary == pytest.approx(dict.fromkeys(measures, 1))


def test_a_spoilt_truth_scores_lower():
    a, b = truth = [block(range(4), range(4)), block(range(4, 8), range(4, 8))]
    split = [block([0, 1], range(4)), block([2, 3], range(4)), b]
    for spoilt, ce in (
        ([a, a, b], 2 / 3),
        (split, 3 / 4),
        ([block(range(4), range(8)), b], 2 / 3),
        ([a, b, block([11], [8])], 32 / 33),
    ):
        assert recovery(spoilt, truth)["ce"] == pytest.approx(ce)
    assert set(recovery([], truth).values()) == {0}


def test_gene_scores_can_be_1_with_no_cell_shared():
    summary = recovery([block([0, 1], [2, 3])], [block([0, 1], [0, 1])])
    assert (summary["recovery"], summary["cell_recovery"], summary["ce"]) == (1, 0, 0)


def test_gene_modules_get_gene_scores_only():
    assert recovery([block([0, 1], [2])], [block([0, 1, 2, 3], [])]) == {
        "recovery": 0.5,
        "relevance": 0.5,
        "modules_recovered": 0,
    }


def test_true_genes_that_preparation_dropped_still_count(planted):
    result = bq.mine(planted, "random", top_genes=5)
    assert 0 < bq.evaluate(result, planted, "recovery").summary["recovery"] < 0.5


@given(st.integers(0, 999))
def test_the_label_score_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    labels = np.array([*"abc", *rng.choice([*"abc"], 8)])
    data, found = labelled(np.zeros((3, 12)), [*labels, None]), random_blocks(rng, (3, 12), 4)
    held = [data.conditions[:11].isin(pattern.conditions) for pattern in found]
    expected = np.mean(
        [max(adjusted_rand_score(labels == c, mask) for mask in held) for c in "abc"]
    )
    assert judged(data, found, "recovery").summary == pytest.approx({"label_ari": expected})
