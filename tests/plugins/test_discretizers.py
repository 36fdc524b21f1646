import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import biquarry as bq
from biquarry.plugin.registry import registry
from helpers import dataset, labelled

VALUES = np.random.default_rng(0).normal(size=(20, 30))


def cut(values, name, **params):
    return bq.discretizer(name, **params).discretize(dataset(values))


def names(values, name, **params):
    return cut(values, name, **params).to_frame(dataset(values)).to_numpy().ravel().tolist()


@pytest.mark.parametrize("name", list(registry().classes["discretizer"]))
def test_missing_values_get_no_level_and_nothing_breaks(name):
    values = np.where(VALUES > 1, np.nan, VALUES)
    values[0], values[1], values[:, 0] = np.nan, 2, np.nan
    for matrix in (values, values[:1], values[1:2, 1:2]):
        labels = ("ab" * 15)[: matrix.shape[1]]
        levels = bq.discretizer(name).discretize(labelled(matrix, labels))
        assert not any(levels.mask(level)[np.isnan(matrix)].any() for level in levels.names)
        assert len(levels.cuts)


def test_the_papers_levels():
    column = np.array([[-30, 0, 1.5, 3.5, 6.5, 8, 20, 40, 70]]).T
    assert names(column, "gap") == ["1", "2", "2+3", "3+4", "4+5", "5", "6", "7", "8"]
    assert cut(column, "gap").cuts.iloc[0].tolist() == [-15, 2, 4, 6, 14, 30, 55]


def test_shared_cuts():
    row = [[-50, 0, 1, 1.5, 3, 8, 99]]
    assert names(row, "shared", central=2 / 3) == ["1", "2", "2", "2+3", "3", "5", "6"]


def test_thresholds():
    assert names([[-2, 0, 1, 3]], "threshold", value=1) == ["", "", "high", "high"]
    assert names([[-2, 0, 1, 3]], "threshold", value=2, sides="both") == ["low", "", "", "high"]
    assert (cut(VALUES, "threshold").mask("high") == (np.quantile(VALUES, 0.9) <= VALUES)).all()
    assert names([[0] * 19 + [5]], "threshold").count("high") == 1
    assert names([[1] * 19 + [0]], "threshold", sides="both").count("high") == 19
    z = (VALUES - VALUES.mean(axis=1, keepdims=True)) / VALUES.std(axis=1, keepdims=True)
    assert (cut(VALUES, "zscore", cut=1.5).mask("low") == (z <= -1.5)).all()
    assert set(names([[0.1] * 7], "zscore")) == {""}


def with_kmeans(line, n):
    start = np.quantile(line, (np.arange(n) + 0.5) / n)[:, None]
    return KMeans(n, init=start, n_init=1, tol=0).fit_predict(line[:, None])


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("equal-width", lambda line, n: pd.cut(line, n, labels=False)),
        ("equal-frequency", lambda line, n: pd.qcut(line, n, labels=False)),
        ("kmeans", with_kmeans),
    ],
)
def test_bins_equal_pandas_and_scikit_learn(name, twin):
    assert (cut(VALUES, name).first == [twin(row, 3) for row in VALUES]).all()
    assert (
        [twin(column, 3) for column in VALUES.T] == cut(VALUES, name, per="condition").first.T
    ).all()
    assert (
        cut(VALUES, name, per="matrix", n_levels=5).first.ravel() == twin(VALUES.ravel(), 5)
    ).all()


def test_cut_points_are_shown_and_levels_exported(cli):
    assert "1|2" in cli("discretize expression.tsv -d kmeans -o levels.tsv").stdout
    assert set(np.unique(bq.read("levels.tsv").values)) == {1, 2, 3}
