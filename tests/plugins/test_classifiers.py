"""The two miners that classify: signature and svm-axes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from biquarry_plugins.differential.signature import kernels, mocca
from biquarry_plugins.differential.signature.centroids import Centroids, evidence
from biquarry_plugins.svm_axes.axes import fit_axes
from helpers import labelled
from reference import linear as naive

MINERS = {
    "signature": bq.miner("signature", bootstraps=5),
    "linear": bq.miner("svm-axes"),
    "rbf": bq.miner("svm-axes", kernel="rbf"),
    "vote": bq.miner("svm-axes", vote=True),
}


def cohort(seed=0, labels="ab" * 20, shift=2):
    """Thirty genes are up and thirty down in b, and thirty more are up in c."""
    values, classes = (
        np.random.default_rng(seed).normal(8, 1, (600, len(labels))),
        np.array([*labels]),
    )
    values[:30, classes == "b"] += shift
    values[30:60, classes == "b"] -= shift
    values[60:90, classes == "c"] += shift
    return labelled(values, labels)


def accuracy(data, miner):
    return bq.evaluate(bq.mine(data, miner), data, "prediction").summary["balanced_accuracy"]


def test_the_indices_of_the_worked_example():
    points, splits = np.array([[0, 1, 2, 6, 7, 8]], "f4").T, np.arange(6) >= [[3], [2]]
    found = mocca.agreements(points, splits.astype(np.int8), 2, 8)[:, 0]
    assert found == pytest.approx([0.8333, 0.4444, 0.6172, 0.8542], abs=5e-5)


def test_the_centroids_of_the_worked_example():
    fitted = Centroids.of(
        np.array([[1.0, 2, 3, 5, 6, 7], [2, 3, 4, 3, 4, 5]]), np.repeat([0, 1], 3)
    )
    np.testing.assert_allclose(fitted.shrunken(1), [[2.8165, 5.1835], [3.5, 3.5]], atol=5e-5)
    odds = np.exp(evidence(np.array([[5.0], [3]]), fitted.shrunken(1), fitted.spreads)[0])
    assert odds[1] / odds.sum() == pytest.approx(0.6438, abs=5e-5)


def test_the_axes_of_the_worked_example():
    x = np.array([[2.0, 0, 0], [3, 2, 1], [4, 3, -1], [0, 0, 0], [-1, -2, 1], [-2, -1, -1]])
    axes = fit_axes(x @ x.T, [np.arange(6) < 3] * 4, 1)
    expected = [[1, 0, 0], [0, 1 / 2, 1 / 4], [0, 2 / 9, -4 / 9]]
    np.testing.assert_allclose((x.T @ axes.coefficients * axes.lengths).T, expected, atol=1e-4)
    assert axes.intercepts == pytest.approx([-1, -1 / 4, -1 / 9], abs=1e-4)
    assert x @ [3, 1, 2] @ axes.coefficients == pytest.approx([3, 1.7889, -1.3416], abs=1e-4)


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_the_clustering_kernels_agree_with_their_twins(seed, k):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(25, 3)).astype("f4"), rng.integers(1, 4, 25).astype("f4")
    kernels.k_means(points, weights, centres := points[:k].copy(), np.empty(25, np.int8))
    np.testing.assert_allclose(centres, naive.lloyd(points, weights, points[:k], 10), atol=1e-4)
    kernels.neural_gas(points, visits := rng.integers(25, size=30), centres := points[:k].copy())
    np.testing.assert_allclose(centres, naive.neural_gas(points, visits, points[:k]), atol=1e-4)


def test_the_choice_is_the_undominated_k_that_wins_most_against_its_closest_rival():
    table = pd.DataFrame([[1, 1, 0], [2, 0, 1], [3, 2, 0], [np.nan, 0, 0]], [2, 3, 4, 5])
    assert mocca.pareto_choice(table) == 4
    assert mocca.pareto_choice(pd.DataFrame([[1, 0], [0, 1]], [2, 3])) == 2


def test_mocca_finds_four_clear_clusters():
    rng = np.random.default_rng(0)
    points = (8 * np.eye(4).repeat(40, axis=0) + rng.normal(size=(160, 4))).astype("f4")
    assert mocca.pareto_choice(mocca.objectives(points, range(2, 8), 50, bq.Run())) == 4


def test_the_signature_is_made_of_planted_genes_with_their_signs():
    result = bq.mine(cohort(), bq.miner("signature", clusters=2))
    found = {
        p.gene_columns["sign"][0]: {int(gene[1:]) for gene in p.genes} for p in result.patterns
    }
    assert len(found[1] ^ {*range(30)}) + len(found[-1] ^ {*range(30, 60)}) <= 4
    first = cohort().to_frame().loc[result.patterns[0].genes].T.corr("spearman").to_numpy()
    expected = first[np.triu_indices(len(first), 1)].mean()
    assert result.patterns[0].scores["spearman"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.parametrize("labels", ["ab" * 20, "abc" * 15])
def test_planted_classes_are_predicted_inside_the_folds(name, labels):
    assert accuracy(cohort(labels=labels), MINERS[name]) >= 0.95


@pytest.mark.parametrize(
    "miner", [*MINERS.values(), bq.miner("signature", fdr=1, min_fold=0, max_genes=35, clusters=2)]
)
@pytest.mark.slow
def test_random_labels_are_not_predicted(miner):
    assert np.mean([accuracy(cohort(seed, shift=0), miner) for seed in range(4)]) == pytest.approx(
        0.5, abs=0.12
    )


@pytest.mark.parametrize("name", MINERS)
def test_a_stored_classifier_labels_new_samples_that_lack_some_genes(name, tmp_path):
    bq.mine(cohort(), MINERS[name]).save(tmp_path)
    new = cohort(1).take(np.arange(600) % 10 > 0)
    assert np.mean(bq.classify(bq.load(tmp_path), new) == new.labels) >= 0.95


def test_linear_axes_are_orthogonal_and_only_held_out_decisions_tell_of_noise():
    result = bq.mine(cohort(1, "ab" * 40, shift=0), "svm-axes")
    weights = result.tables["genes"].filter(like="weight").to_numpy()
    np.testing.assert_allclose(np.triu(weights.T @ weights, 1), 0, atol=1e-9)
    samples = result.tables["samples"]
    assert bq.kit.auc(samples[["coordinate_0"]], samples["label"] == "b").iloc[0] == 1
    assert result.patterns[0].scores["held_out_auc"] < 0.75


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_activity_is_the_coordinate_and_follows_the_signs(kernel):
    result = bq.mine(cohort(), bq.miner("svm-axes", kernel=kernel, case="a"))
    coordinates = result.tables["samples"].filter(like="coordinate")
    np.testing.assert_allclose(result.activity, coordinates, atol=1e-8)
    first = result.gene_table().query("pattern == 0")
    assert (first["sign"] == np.where(first["gene"].str[1:].astype(int) < 30, -1, 1)).all()
    assert (first["sign"] * first["correlation"] > 0).all()


@pytest.mark.parametrize("name", ["signature", "svm-axes"])
@pytest.mark.slow
def test_the_leukemias_are_told_apart(public, name):
    data = bq.read(
        public / "formats/Leukemia_hgu95av2.gct", samples=public / "formats/Leukemia.cls"
    )
    assert accuracy(data, name) >= 0.95
