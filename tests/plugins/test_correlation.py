from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import kendalltau

import biquarry as bq
from biquarry.report import analysis_folder
from helpers import dataset, labelled, result_of
from reference import correlation as naive

METHODS = ["pearson", "spearman", "kendall", "euclidean"]


def tables(values, threads=2, **params):
    analysis = bq.analysis("correlation", **{"between": "genes"} | params)
    return bq.analyse(dataset(values), analysis, transform="none", threads=threads).tables


def tied(shape, gaps, seed=0):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(shape) < gaps, np.nan, rng.normal(size=shape).round(1))


@pytest.mark.parametrize(
    ("method", "value"), [*zip(METHODS, [0.5774, 0.5, 0.4, 3.2404], strict=True)]
)
def test_the_worked_example(method, value):
    values = [[1, 2, 2, 5, 3, np.nan], [2, 1, 4, 4, np.nan, 3]]
    assert tables(values, method=method)["matrix"].loc["g0", "g1"] == pytest.approx(value, abs=5e-5)


@pytest.mark.parametrize("method", METHODS)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=7),
        elements=st.sampled_from([-1, 0.1, 0.3, 2, 1e3, np.nan]),
    )
)
def test_it_agrees_with_the_definition(method, values):
    correlator = bq.kit.Correlator(method, bool(np.isnan(values).any()))
    found = correlator.tile(correlator.block(values), correlator.block(values))
    np.testing.assert_allclose(found, naive.matrix(values, method), 1e-10, 1e-10)


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("method", METHODS[:3])
@pytest.mark.parametrize("shape", [(12, 64), (9, 65), (9, 401), (5, 4200)])
def test_it_agrees_with_pandas_at_any_length(method, gaps, shape):
    values = tied(shape, gaps)
    expected = pd.DataFrame(values.T).corr(method)
    np.testing.assert_allclose(tables(values, method=method)["matrix"], expected, atol=1e-10)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("method", METHODS)
def test_tiles_fit_together_on_any_threads(method, gaps):
    values = tied((1100, 12), gaps)
    one, two = (tables(values, threads, method=method)["matrix"].to_numpy() for threads in (1, 2))
    np.testing.assert_array_equal(one, two)
    np.testing.assert_array_equal(one, one.T)
    assert {*one.diagonal()} == {float(method != "euclidean")}
    some = np.ix_(*[np.arange(0, 1100, 73)] * 2)
    np.testing.assert_allclose(one[some], naive.matrix(values[::73], method), atol=1e-10)


def test_kendall_counts_past_32_bits():
    x = np.arange(100_000.0)
    y = x + 3e4 * np.random.default_rng(0).normal(size=len(x))
    found = tables([x, y], method="kendall")["matrix"].iloc[0, 1]
    assert found == pytest.approx(kendalltau(x, y).statistic, abs=1e-12)


@pytest.mark.parametrize("method", ["pearson", "euclidean"])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_a_large_offset_and_an_outlier_cost_no_digits(method, gaps):
    values = 1e8 + np.rint(10 * tied((6, 30), gaps))
    values[0, 0], values[1, 0] = 3e8, np.nan if gaps else 1e8
    found = tables(values, method=method)["matrix"]
    np.testing.assert_allclose(found, naive.matrix(values - 1e8, method), 1e-10, 1e-10)


@pytest.mark.parametrize("method", ["pearson", "kendall", "euclidean"])
@pytest.mark.parametrize(("threshold", "top"), [(0.8, None), (None, 3), (0.8, 1)])
def test_edges_are_those_of_the_matrix(method, threshold, top):
    values = tied((600, 10), 0.1)
    threshold = threshold and (2 if method == "euclidean" else threshold)
    matrix = tables(values, method=method)["matrix"].to_numpy()
    strengths = (-matrix if method == "euclidean" else abs(matrix)) + np.diag([np.nan] * 600)
    is_edge = strengths >= (-np.inf if not threshold else -2 if method == "euclidean" else 0.8)
    is_edge &= np.argsort(-strengths, kind="stable").argsort() < (top or 600)
    edges = tables(values, method=method, threshold=threshold, top=top)["edges"]
    a, b = (edges[name].str[1:].astype(int) for name in ("gene_1", "gene_2"))
    assert sorted(zip(a, b, strict=True)) == [
        *map(tuple, np.argwhere(np.triu(is_edge | is_edge.T)))
    ]
    assert edges["value"].tolist() == matrix[a, b].tolist()
    assert edges["k"].tolist() == np.sum(~np.isnan(values[a] + values[b]), axis=1).tolist()


def test_the_network_evaluator_reads_the_edges(tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 40))
    values[:15] += 2 * values[-1]
    data = dataset(values)
    bq.analyse(data, bq.analysis("correlation", between="genes", top=5)).save(tmp_path)
    result = result_of(data, [bq.Pattern(data.genes[:15], data.conditions)])
    judge = bq.evaluator("network", edges=tmp_path / "edges.tsv")
    assert bq.evaluate(result, data, judge).summary["fraction_dense"] == 1


def test_a_matrix_on_disk_is_the_same_and_is_saved_for_mapping(tmp_path, monkeypatch):
    monkeypatch.setattr(analysis_folder, "_MOST_COLUMNS", 100)
    values = tied((300, 12), 0.1)
    found = bq.analyse(
        dataset(values), bq.analysis("correlation", between="genes", on_disk=True), transform="none"
    )
    found.save(tmp_path)
    saved = np.load(tmp_path / "matrix.npy", "r")
    np.testing.assert_array_equal(saved, tables(values)["matrix"])
    assert pd.read_csv(tmp_path / "matrix.ids.tsv")["gene"].tolist()[:2] == ["g0", "g1"]


def test_a_matrix_that_fits_nowhere_is_refused(monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=100))
    with pytest.raises(bq.InputError, match=r"fit neither in memory nor in .* top=10"):
        tables(np.ones((20, 3)), on_disk=True)


def test_the_heatmap_keeps_like_samples_together():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 2))[:, [0, 1] * 4] + 0.3 * rng.normal(size=(200, 8))
    (figure,) = bq.analyse(labelled(values, "ab" * 4), "correlation").figures
    from matplotlib.figure import Figure

    figure.draw(ax := Figure().subplots())
    groups = [int(label.get_text()[1:]) % 2 for label in ax.get_yticklabels()]
    assert np.count_nonzero(np.diff(groups)) == 1


def test_the_command_writes_the_matrix_and_the_heatmap(cli):
    cli("analyse correlation expression.tsv -p method=spearman -o out")
    matrix = pd.read_csv("out/matrix.tsv", sep="\t", index_col=0)
    assert matrix.index.equals(matrix.columns)
    assert "Spearman correlation" in Path("out/heatmap.svg").read_text("utf-8")
