"""Dense and sparse matrices give the same answers, and a miner gets the kind that it asks for."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import biquarry as bq
from helpers import block, dataset, judged, miner_of


def as_sparse(data):
    return replace(data, values=sparse.coo_array(data.values))


@given(st.integers(0, 10**6), st.sampled_from(["dense", "with gaps", "sparse"]))
def test_the_operations_equal_those_of_pandas(seed, kind):
    rng = np.random.default_rng(seed)
    values = rng.poisson(0.7, (7, 5)) * rng.normal(size=(7, 5))
    values[rng.random((7, 5)) < 0.4 * (kind == "with gaps")] = np.nan
    frame = pd.DataFrame(values)
    matrix = (as_sparse if kind == "sparse" else replace)(dataset(values)).matrix
    for by, axis in (("gene", 1), ("sample", 0)):
        np.testing.assert_allclose(matrix.sums(by), frame.sum(axis=axis), atol=1e-12)
        np.testing.assert_allclose(matrix.means(by), frame.mean(axis=axis), atol=1e-12)
        np.testing.assert_allclose(matrix.variances(by), frame.var(axis=axis, ddof=0), atol=1e-12)
        np.testing.assert_array_equal(matrix.n_observed(by), frame.count(axis=axis))
        np.testing.assert_array_equal(matrix.n_positive(by), (frame > 0).sum(axis=axis))
    left, right = rng.normal(size=(2, 7)), rng.normal(size=(5, 3))
    np.testing.assert_allclose(matrix.product(right), frame.fillna(0) @ right, atol=1e-12)
    np.testing.assert_allclose(matrix.left_product(left), left @ frame.fillna(0), atol=1e-12)
    np.testing.assert_array_equal(matrix.rows(np.array([4, 1])), values[[4, 1]])
    np.testing.assert_array_equal(
        matrix.take(slice(2, 5), values[0] > 0).dense, values[2:5, values[0] > 0]
    )


def test_sparse_data_stay_sparse_and_equal_their_dense_twin():
    dense = dataset(np.random.default_rng(0).poisson(0.3, (40, 9)))
    data = as_sparse(dense)
    copies = data, data.take([3, 1]), replace(data, ordered=True), pickle.loads(pickle.dumps(data))
    assert [copy.is_sparse for copy in (*copies, dense)] == [True] * 4 + [False]
    assert data.digest == dense.digest
    assert (data.values == dense.values).all()
    assert "sparse" in repr(data)


@pytest.mark.parametrize("needs", [bq.Needs.NOTHING, bq.Needs.SPARSE])
def test_only_a_miner_that_asks_gets_sparse_data(needs):
    def mine(data, run):
        return [block([0], [0], scores={"is_sparse": data.is_sparse})]

    data = as_sparse(dataset([[3, 0], [0, 0]]))
    result = bq.mine(data, miner_of(mine, needs=needs), transform="none")
    assert result.patterns[0].scores["is_sparse"] == (needs == bq.Needs.SPARSE)
    assert result.activity["pattern_0"].tolist() == [3, 0]


def test_too_large_a_matrix_is_refused_before_it_is_made_dense():
    ids = np.arange(100_000)
    data = bq.Dataset(sparse.eye_array(len(ids)), ids, ids)
    with pytest.raises(bq.InputError, match="80 GB"):
        bq.mine(data, "random")


def test_a_probe_counts_for_each_of_its_genes_and_a_gene_once():
    symbols = ["A /// B", "A", "C;D", None, "E", "F"]
    table = pd.DataFrame({"symbol": symbols}, [f"g{n}" for n in range(6)])
    data = dataset(np.eye(6), gene_info=table, gene_sets={"first": "ABC", "second": "DEF"})
    found = judged(data, [block([0, 1, 3], [0])], "enrichment", gene_id="symbol", min_size=1)
    assert found.per_pattern[["genes_tested", "term"]].to_numpy().tolist() == [[2, "first"]]
    assert found.per_pattern["p"][0] == pytest.approx(3 / 15)
    assert found.summary["genes_matched"] == pytest.approx(5 / 6)
