"""`biomarker` and `prediction`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import biquarry as bq
from helpers import block, judged, labelled, miner_of, random_blocks


def by_label(data, run):
    """The ten genes that best tell the classes apart, on the samples of one class."""
    first = (data.labels == "a").to_numpy()
    gap = data.values[:, first].mean(axis=1) - data.values[:, ~first].mean(axis=1)
    return [bq.Pattern(data.genes[np.argsort(gap)[-10:]], data.conditions[first])]


CHEAT = miner_of(by_label, needs=bq.Needs.LABELS)


def cohort(seed, effect=0.0, labels="ab" * 20):
    values = np.random.default_rng(seed).normal(size=(500, len(labels)))
    values[:10, np.array([*labels]) == "a"] += effect
    return labelled(values, labels, patient=np.arange(len(labels)) // 4)


def predict(data, miner=CHEAT, **params):
    return bq.evaluate(bq.mine(data, miner), data, bq.evaluator("prediction", **params))


@given(st.integers(0, 999), st.sampled_from(["aab", "ab", "abc"]))
def test_biomarker_equals_scipy(seed, classes):
    labels = np.array([*classes * 7])
    data = labelled(np.zeros((1, len(labels) + 1)), [*labels, None])
    patterns = random_blocks(np.random.default_rng(seed), data.values.shape, 5)
    tested = {"aab": "b", "ab": "a", "abc": "abc"}[classes]
    tests = []
    for held in (data.conditions[:-1].isin(pattern.conditions) for pattern in patterns):
        tables = (
            [[sum(h & k) for k in (labels == c, labels != c)] for h in (held, ~held)]
            for c in tested
        )
        tests.append([stats.fisher_exact(table) for table in tables])
    p = np.array([[test.pvalue for test in row] for row in tests])
    found = judged(data, patterns, "biomarker").per_pattern
    best = range(5), [tested.index(name) for name in found["class"]]
    odds = np.array([[test.statistic for test in row] for row in tests])[best]
    np.testing.assert_allclose(found["p"], p.min(axis=1))
    np.testing.assert_allclose(found["odds_ratio"], odds)
    np.testing.assert_allclose(
        found["p_adjusted"], stats.false_discovery_control(p, axis=None).reshape(p.shape)[best]
    )
    assert found["paper_rule"].tolist() == ((p[best] < 0.05) & ((odds > 2) | (odds < 0.5))).tolist()


def test_biomarker_finds_the_planted_class_and_nothing_with_shuffled_labels():
    data = bq.source("planted").load(bq.Run(0))
    patterns = [*data.truth, *bq.mine(data, "random").patterns]
    assert judged(data, patterns, "biomarker").per_pattern["p_adjusted"][0] < 1e-10
    result, rng, false = bq.mine(data, miner_of(lambda *_: patterns)), np.random.default_rng(0), 0
    for _ in range(100):
        info = data.condition_info.assign(label=rng.permutation(data.labels))
        false += (
            bq.evaluate(result, replace(data, condition_info=info), "biomarker").summary[
                "n_significant"
            ]
            > 0
        )
    assert false <= 10


def test_biomarker_declines_a_circular_test():
    assert "circular" in bq.evaluate(bq.mine(cohort(0), CHEAT), cohort(0), "biomarker").skipped
    assert "not seen" in bq.evaluate(bq.mine(cohort(0), CHEAT), cohort(0), "recovery").skipped
    with pytest.raises(bq.InputError, match="no class 'A'"):
        judged(cohort(0), [], "biomarker", case="A")


@pytest.mark.parametrize("miner", [CHEAT, "random"])
@pytest.mark.slow
def test_prediction_stays_at_chance_on_labels_that_mean_nothing(miner):
    means = pd.DataFrame(predict(cohort(seed), miner).summary for seed in range(15)).mean()
    assert means.tolist() == pytest.approx([0.5, 0.5], abs=0.07)


@pytest.mark.parametrize("labels", ["aab" * 12, "abc" * 12])
def test_prediction_finds_a_real_difference_and_scores_it_as_scikit_learn(labels):
    found = predict(cohort(0, effect=1.5, labels=labels))
    samples = found.tables["samples"]
    assert found.summary["auc"] > 0.7  # the miner tells only one class from the rest
    assert found.summary["balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score([*labels], [*samples["predicted"]])
    )
    aucs = [roc_auc_score(samples["label"] == c, samples[f"p_{c}"]) for c in set(labels)]
    assert found.summary["auc"] == pytest.approx(np.mean(aucs))


def test_a_held_out_sample_changes_nothing_in_its_fold():
    def folds(values):
        seen = {}

        def spy(data, run):
            seen[tuple(data.conditions)] = data.digest, by_label(data, run)
            return by_label(data, run)

        data = labelled(values, "ab" * 10)
        result = bq.mine(
            data, miner_of(spy, needs=bq.Needs.LABELS | bq.Needs.CENTRED), top_genes=50
        )
        bq.evaluate(result, data, "prediction")
        return seen

    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(3, 2, (200, 1)), (200, 20))
    before, after = folds(counts), folds(np.column_stack([counts[::-1, 0] * 9, counts[:, 1:]]))
    assert len(before) == 6
    assert [before[f] == after[f] for f in before] == ["c0" not in f for f in before]


def test_a_group_is_never_split():
    data, sizes = cohort(0), []
    spy = miner_of(
        lambda d, run: sizes.append(d.condition_info["patient"].value_counts()) or [block([0], [])],
        needs=bq.Needs.LABELS,
    )
    predict(data, spy, group="patient")
    assert (len(sizes), set(pd.concat(sizes))) == (6, {4})


def test_a_second_cohort(tmp_path):
    second = cohort(1, effect=2, labels="bba" * 5)
    second.to_frame()[::-1].to_csv(tmp_path / "m.csv")
    second.condition_info.to_csv(tmp_path / "s.csv")
    found = predict(
        cohort(0, effect=2), cohort=tmp_path / "m.csv", cohort_samples=tmp_path / "s.csv"
    )
    assert found.summary == {"balanced_accuracy": 1, "auc": 1}
    assert found.per_pattern.to_numpy().tolist() == [[1, 1]]
    assert len(found.tables["samples"]) == 15


def test_a_class_of_one_is_a_reason_to_skip():
    assert "'c' is too small" in predict(cohort(0, labels="ababc")).skipped
