from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import nnls
from scipy.sparse import csr_array

import biquarry as bq
from biquarry_evaluators.association import associate_by_donor
from biquarry_plugins.auto.cells.factorisation import non_negative_fit
from biquarry_plugins.auto.cells.programs import holds_cells

anndata = pytest.importorskip("anndata")


def cells(seed=0, n_programs=7, n_cells=3000):
    sizes = {"n_genes": 1200, "n_conditions": n_cells, "n_biclusters": n_programs}
    return bq.source("planted", pattern="single-cell", **sizes).load(bq.Run(seed))


def as_anndata(data):
    genes = pd.DataFrame(index=data.genes)
    return anndata.AnnData(data.matrix.sparse.T.tocsr(), data.condition_info.copy(), genes)


@pytest.fixture(scope="module")
def mined():
    data = cells()
    return bq.mine(data), data


def test_every_program_down_to_a_hundredth_of_the_cells_is_found(mined):
    result, data = mined
    assert data.truth.n_conditions.min() == 30
    for true in data.truth:
        best = max(result.patterns, key=lambda p: len({*p.genes} & {*true.genes}))
        for found, planted in ((best.genes, true.genes), (best.conditions, true.conditions)):
            assert 2 * len({*found} & {*planted}) / (len(found) + len(planted)) > 0.8
    assert len(result.patterns) <= len(data.truth) + 2


@pytest.mark.parametrize("seed", range(3))
def test_unequal_depths_and_adjusted_donors_give_no_program(seed):
    assert not bq.mine(cells(seed, 0), adjust_for=["donor"]).patterns


def test_storage_and_the_order_of_genes_change_nothing(mined):
    result, data = mined
    other = bq.mine(bq.Dataset(data.values[::-1], data.genes[::-1], data.conditions))
    assert [{*p.genes} for p in other.patterns] == [{*p.genes} for p in result.patterns]


def test_a_stored_result_projects_cells_one_by_one(mined, tmp_path):
    result, data = mined
    result.save(tmp_path / "out")
    projected = bq.project(bq.load(tmp_path / "out"), data.take(columns=slice(50)))
    pd.testing.assert_frame_equal(projected, result.activity[:50], atol=1e-6)


def test_a_donors_program_goes_when_it_is_adjusted_for_and_zeros_stay():
    data = cells(n_programs=0)
    counts, is_first = data.values.copy(), data.condition_info["donor"] == "d1"
    counts[:60] = np.random.default_rng(0).poisson(np.where(is_first, 2, 0.4), (60, 3000))
    data = data.with_values(csr_array(counts))
    assert len(bq.mine(data).patterns)
    assert not bq.mine(data, adjust_for=["donor"]).patterns
    prepared = bq.prepare(data, bq.Needs.SPARSE, adjust_for=["donor"])
    assert prepared.matrix.sparse.nnz == np.count_nonzero(data.to_frame().loc[prepared.genes])


@given(st.integers(0, 10**6))
def test_the_activities_are_non_negative_least_squares(seed):
    rng = np.random.default_rng(seed)
    basis, values = rng.normal(size=(40, 4)).clip(0), rng.normal(0.3, 1, (5, 40))
    expected = [nnls(basis, row)[0] for row in values]
    assert np.allclose(non_negative_fit(basis.T @ basis, values @ basis), expected, atol=1e-6)


def test_an_anndata_goes_in_and_its_activities_survive_writing(mined, tmp_path):
    adata = as_anndata(mined[1])
    result = bq.mine(adata)
    assert result.patterns == mined[0].patterns
    result.to_anndata(adata)
    adata.write_h5ad(tmp_path / "a.h5ad")
    assert anndata.read_h5ad(tmp_path / "a.h5ad").obsm["biquarry_activity"].equals(result.activity)
    assert adata.X.data.flags.writeable


def test_every_sparse_form_is_read_alike_and_stays_sparse(tmp_path):
    import h5py

    data = cells(n_cells=40)
    adata, by_cell = as_anndata(data), data.matrix.sparse.tocsc()
    adata.write_h5ad(tmp_path / "rows.h5ad")
    anndata.AnnData(adata.X.tocsc(), adata.obs, adata.var).write_h5ad(tmp_path / "columns.h5ad")
    texts = {"id": data.genes, "name": data.genes, "feature_type": ["Gene Expression"] * 1200}
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(by_cell, name)
        file["matrix/barcodes"] = np.array(data.conditions, "S")
        for name, column in texts.items():
            file[f"matrix/features/{name}"] = np.array(column, "S")
    for name in ("rows.h5ad", "columns.h5ad", "cells.h5"):
        read = bq.read(tmp_path / name, max_cells=by_cell.nnz)
        assert (read.is_sparse, read.digest) == (True, data.digest)
        with pytest.raises(bq.InputError, match="--max-cells"):
            bq.read(tmp_path / name, max_cells=by_cell.nnz - 1)
    (tmp_path / "other.h5").write_text("no HDF5")
    with pytest.raises(bq.InputError, match="Cell Ranger"):
        bq.read(tmp_path / "other.h5")


def test_pseudobulk_sums_the_cells_of_each_group(mined):
    data = mined[1]
    adata = as_anndata(data)
    adata.obs["barcode"] = data.conditions
    summed = bq.Dataset.from_anndata(adata, pseudobulk="donor,label")
    ids = data.condition_info["donor"] + "/" + data.labels
    assert np.array_equal(
        summed.to_frame(), data.to_frame().T.groupby(ids).sum().T[summed.conditions]
    )
    assert list(summed.condition_info) == ["label", "donor", "n_cells"]
    adata.X = adata.X.log1p()
    with pytest.raises(bq.InputError, match="--layer"):
        bq.Dataset.from_anndata(adata, pseudobulk="donor")


def test_x_is_not_offered_as_a_layer():
    adata = anndata.AnnData(np.random.default_rng(0).normal(size=(20, 30)))
    assert not bq.Dataset.from_anndata(adata).notes
    adata.layers["counts"] = np.ones((20, 30))
    assert bq.Dataset.from_anndata(adata).notes[0].endswith("layer): 'counts'.")
    with pytest.raises(bq.InputError, match=r"no layer 'count'.*'counts'"):
        bq.Dataset.from_anndata(adata, layer="count")


def test_a_dense_miner_is_refused_with_a_remedy_that_works(mined, monkeypatch):
    for module in ("model.sparse", "model.dataset", "api.preparation.prepare"):
        monkeypatch.setattr(f"biquarry.{module}.MAX_DENSE_ENTRIES", 10**6)
    data = mined[1].take(slice(None))
    with pytest.raises(bq.InputError, match=r"--top-genes.*--pseudobulk"):
        bq.mine(data, "ica")
    result = bq.mine(data, bq.miner("kmeans", k=3), top_genes=100)
    assert result.patterns.n_genes.sum() == 100


def test_traits_count_donors_and_not_cells(mined):
    result, data = mined
    assert "-p donor=" in bq.evaluate(result, data, "traits").notes[-1]
    sheet = data.condition_info.assign(ill=data.condition_info["donor"] < "d3")
    found = bq.evaluate(
        result, replace(data, condition_info=sheet), bq.evaluator("traits", donor="donor")
    )
    p, first = (
        found.tables["traits"].query("pattern == 0").set_index("trait")["p"],
        result.activity["pattern_0"],
    )
    means = first.groupby(sheet["donor"]).mean()
    assert p["ill"] == pytest.approx(stats.ttest_ind(means[:2], means[2:]).pvalue)
    pairs = first.groupby([sheet["donor"], sheet["label"]]).mean().unstack()
    assert p["label"] == pytest.approx(stats.ttest_rel(pairs["case"], pairs["control"]).pvalue)
    assert not found.notes
    assert np.isnan(associate_by_donor(np.eye(4), np.arange(4.0), pd.Series(["a"] * 4)).p).all()


def test_one_program_follows_interferon_in_every_cell_type(public):
    data = bq.read(public / "single_cell/kang2018.h5ad")
    result, sheet = bq.mine(data), data.condition_info
    number = result.activity.corrwith((sheet["condition"] == "stim").astype(float)).argmax()
    assert {"ISG15", "ISG20", "MX1", "IFIT3"} <= {*result.patterns[number].genes}
    for _, own in sheet.groupby("cell_type", observed=True):
        assert (
            result.activity.iloc[:, number].corr((own["condition"] == "stim").astype(float)) > 0.7
        )


def test_scaled_counts_and_their_logs_are_cells_but_are_not_mixed(mined):
    result, adata = mined[0], as_anndata(mined[1])
    assert bq.project(result, adata).equals(result.activity)
    adata.X = csr_array(adata.X * (1e4 / adata.X.sum(axis=1))[:, None])
    assert set(bq.mine(adata).patterns.notes["model"]) == {"program"}
    adata.X = adata.X.log1p()
    assert set(bq.mine(adata).patterns.notes["model"]) == {"program"}
    with pytest.raises(bq.InputError, match="one scale"):
        bq.project(result, adata)


def test_the_values_and_not_their_storage_choose_the_method(mined):
    logs = bq.prepare(mined[1], bq.Needs.SPARSE)
    assert holds_cells(logs.with_values(np.array(logs.values)))
    assert not holds_cells(logs.with_values(csr_array(logs.values > 0)))
    assert not holds_cells(logs.with_values(csr_array(logs.values + 1)))


def test_no_program_of_a_few_blood_cells_is_one_odd_cell(public):
    data = bq.read(public / "single_cell/pbmc3k.h5ad").take(columns=slice(500))
    assert bq.mine(data).patterns.n_conditions.min() > 2


def test_adjusting_shallow_cells_for_many_donors_loses_no_program():
    sizes = {"n_genes": 6000, "n_conditions": 3000, "n_biclusters": 5}
    data, rng = (
        bq.source("planted", pattern="single-cell", **sizes).load(bq.Run()),
        np.random.default_rng(0),
    )
    counts = data.matrix.sparse
    counts.data = rng.binomial(counts.data.astype(int), 0.3).astype(float)
    sheet = pd.DataFrame({"donor": rng.integers(30, size=3000).astype(str)}, data.conditions)
    data = bq.Dataset(counts, data.genes, data.conditions, condition_info=sheet)
    assert len(bq.mine(data, adjust_for=["donor"]).patterns) >= len(bq.mine(data).patterns) >= 4
