"""Cells that stay in a file or in a Dask array give what cells in memory give."""

import pickle
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import biquarry as bq

anndata = pytest.importorskip("anndata")


@pytest.fixture(scope="module")
def adata():
    sizes = {"n_genes": 600, "n_conditions": 900, "n_biclusters": 5}
    data = bq.source("planted", pattern="single-cell", **sizes).load(bq.Run())
    counts = data.matrix.sparse.T.tocsr()
    genes = pd.DataFrame(index=data.genes)
    return anndata.AnnData(counts, data.condition_info.copy(), genes, layers={"twice": 2 * counts})


@pytest.fixture(scope="module")
def in_memory(adata):
    return bq.mine(adata, adjust_for=["donor"])


@pytest.fixture
def path(adata, in_memory, tmp_path, monkeypatch):
    """A file that counts as large, and is read in chunks of 40 cells."""
    monkeypatch.setattr("biquarry.io.reading.annotated.MOST_LOADED", 1000)
    monkeypatch.setattr("biquarry.model.sparse._CHUNK_ENTRIES", 40 * 600)
    monkeypatch.setattr("biquarry.model.sparse._HELD_ENTRIES", 1000)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    return tmp_path / "cells.h5ad"


def on_dask(adata):
    array = pytest.importorskip("dask.array")
    chunked = array.from_array(adata.X, chunks=(35, -1), asarray=False)
    return bq.Dataset.from_anndata(anndata.AnnData(chunked, adata.obs, adata.var))


@pytest.mark.parametrize("place", ["file", "dask"])
def test_the_result_is_that_of_cells_in_memory(place, path, adata, in_memory):
    data = pickle.loads(pickle.dumps(bq.read(path))) if place == "file" else on_dask(adata)
    tasks = []

    def display(task, total):
        tasks.append(total)
        return nullcontext(lambda: None)

    result = bq.mine(data, adjust_for=["donor"], progress=display)
    assert max(tasks) >= 900 / 40
    assert len(result.patterns) >= 4
    assert [{*p.genes} for p in result.patterns] == [{*p.genes} for p in in_memory.patterns]
    np.testing.assert_allclose(result.activity, in_memory.activity, atol=1e-3)
    for name in ("coherence", "traits"):
        assert bq.evaluate(result, data, name).summary == pytest.approx(
            bq.evaluate(in_memory, adata, name).summary, rel=1e-3
        )


def test_a_file_is_not_loaded_and_a_change_to_it_is_noticed(path, adata):
    data = bq.read(path, layer="twice")
    assert len(pickle.dumps(data.matrix)) < adata.X.nnz
    shuffled = np.random.default_rng(0).permutation(900)[:300]
    part = data.take([7, 2, 300, 5], shuffled)
    assert np.array_equal(part.values, 2 * adata.X[shuffled][:, [7, 2, 300, 5]].toarray().T)
    result = bq.mine(data)
    adata[:500].copy().write_h5ad(path)
    assert result.gene_table()["correlation"].notna().all()
    with pytest.raises(bq.InputError, match="changed or moved"):
        data.to_frame()


def test_a_large_matrix_has_one_hash_wherever_it_is(path, adata, monkeypatch):
    monkeypatch.setattr("biquarry.model.dataset.MAX_DENSE_ENTRIES", 1000)
    digest = bq.Dataset.from_anndata(adata).digest
    assert bq.read(path).digest == on_dask(adata).digest == digest
    assert bq.read(path, layer="twice").digest != digest


def test_pseudobulk_sums_cells_that_stay_in_the_file(path, adata):
    sums = adata.to_df().groupby(adata.obs["donor"], observed=True).sum().T
    assert np.array_equal(bq.read(path, pseudobulk="donor").values, sums)


def test_correlations_and_coherence_of_sparse_data_equal_the_dense_ones(adata, in_memory):
    prepared = bq.prepare(adata, bq.Needs.SPARSE, adjust_for=["donor"])
    genes = in_memory.gene_table().query("pattern == 1")
    expected = prepared.to_frame().T[genes["gene"]].corrwith(in_memory.activity["pattern_1"])
    np.testing.assert_allclose(genes["correlation"], expected, atol=1e-9)
    dense = prepared.with_values(np.array(prepared.values))
    sparse, whole = (
        bq.evaluator("coherence").evaluate(in_memory, each, bq.Run()) for each in (prepared, dense)
    )
    assert sparse.summary == pytest.approx(whole.summary)


def test_significance_uses_a_sample_of_the_cells(adata, in_memory, monkeypatch):
    monkeypatch.setattr("biquarry_evaluators.significance._MOST_CELLS", 450)
    monkeypatch.setattr("biquarry.model.sparse.MAX_DENSE_ENTRIES", 600 * 450)
    found = bq.evaluate(in_memory, adata, bq.evaluator("significance", shuffles=2))
    assert found.summary["patterns_in_shuffled"] == 0
    assert found.per_pattern["strength"].min() > 10


def test_a_dask_array_that_is_changed_later_leaves_the_data_alone(path, adata):
    array = pytest.importorskip("dask.array").from_array(adata.X.toarray().astype("f2"))
    data = bq.Dataset.from_anndata(own := anndata.AnnData(array))
    own.X[own.X > 1] = 1
    assert data.values.sum() == adata.X.sum()


def test_evaluators_never_make_all_cells_dense(path, adata, in_memory, monkeypatch):
    monkeypatch.setattr("biquarry.model.sparse.MAX_DENSE_ENTRIES", 600 * 450)
    monkeypatch.setattr("biquarry_evaluators.preservation._MOST_CELLS", 450)
    monkeypatch.setattr("biquarry.api.preparation.scale._LOOKED_AT", 10**5)
    assert not len(bq.evaluate(in_memory.first(0), adata, "coherence").per_pattern)
    found = bq.evaluate(in_memory, adata, bq.evaluator("preservation", cohort=path))
    assert found.per_pattern["preserved"][0]


@pytest.mark.parametrize(("value", "message"), [(np.nan, "has NaN"), (np.inf, "'7' is infinite")])
def test_a_bad_value_among_many_cells_is_named(value, message):
    ids = np.arange(40_000)
    with pytest.raises(bq.InputError, match=message):
        bq.Dataset(sparse.coo_array(([value], ([7], [9])), (40_000, 40_000)), ids, ids)
