"""Activities, gene tables and projections, for any miner."""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from helpers import block, dataset, miner_of, random_blocks, result_of


def naive_activity(frame, pattern):
    """The weighted mean, in which the observed genes' distances from their means stand for all."""
    own = frame.loc[pattern.genes]
    weights = pd.Series(pattern.gene_columns["weight"], pattern.genes)
    weights *= pattern.gene_columns["sign"]
    baseline = (weights * own.mean(axis=1)).sum() / weights.abs().sum()
    for _, column in own.items():
        distances = (column - own.mean(axis=1)).dropna()
        total = weights[distances.index].abs().sum()
        yield baseline + ((weights * distances).sum() / total if total else 0)


@given(st.integers(0, 10**6))
def test_activity_and_correlations_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(rng.normal(8, 3, (9, 1)), 1, (9, 12))
    values[:-1, 4:][rng.random((8, 8)) < 0.3] = np.nan
    data, patterns = dataset(values), []
    for found in random_blocks(rng, values.shape, 4):
        size = len(found.genes)
        columns = {"sign": rng.choice([-1, 1], size), "weight": rng.uniform(0.1, 2, size)}
        patterns.append(bq.Pattern(found.genes, found.conditions, gene_columns=columns))
    result, frame = result_of(data, patterns), data.to_frame()
    for number, pattern in enumerate(patterns):
        activity = result.activity[f"pattern_{number}"]
        assert activity.tolist() == pytest.approx([*naive_activity(frame, pattern)])
        table = result.gene_table().query("pattern == @number")
        assert table["correlation"].tolist() == pytest.approx(
            [frame.loc[gene].corr(activity) for gene in table["gene"]]
        )
        assert table["weight"].abs().is_monotonic_decreasing
        assert (np.sign(table["weight"]) == table["sign"]).all()
    pd.testing.assert_frame_equal(bq.project(result, data), result.activity)


def test_a_pattern_without_signs_is_active_in_its_own_conditions():
    data = dataset([[0, 0, -4, -4], [1, 1, -2, -2], [0, 0, 5, 5]])
    result = result_of(data, [block([0, 1], [2, 3]), block([2], [2, 3])])
    assert result.gene_table()["sign"].tolist() == [-1, -1, 1]
    assert result.activity.T.to_numpy().tolist() == [[-0.5, -0.5, 3, 3], [0, 0, 5, 5]]


def test_only_a_sample_without_any_value_has_no_activity():
    data = dataset([[1, 3, np.nan, np.nan], [1, 1, 1, np.nan]])
    result = result_of(data, [block([0], [1])])
    np.testing.assert_array_equal(result.activity["pattern_0"], [1, 3, 2, np.nan])
    pd.testing.assert_frame_equal(bq.project(result, data), result.activity)


@pytest.mark.parametrize(
    "name", ["auto", "et-bicluster", "seed-based", "fca", "fmaca", "ica", "isa", "plaid"]
)
def test_projection_gives_back_the_stored_activity(name, tmp_path):
    sizes = {"n_genes": 300, "n_conditions": 60, "n_biclusters": 2, "bicluster_genes": 30}
    data = bq.source("planted", pattern="plaid", missing=0.02, **sizes).load(bq.Run(2))
    bq.mine(data, bq.miner(name, cut=2) if name == "ica" else name).save(tmp_path)
    result = bq.load(tmp_path)
    assert len(result.patterns)
    assert np.isfinite(result.activity).all(axis=None)
    pd.testing.assert_frame_equal(bq.project(result, data), result.activity)
    shuffled = data.take(np.random.default_rng(0).permutation(300), [7, 3])
    pd.testing.assert_frame_equal(bq.project(result, shuffled), result.activity.iloc[[7, 3]])
    table = result.gene_table()
    assert ((table["sign"] * table["correlation"]).groupby(table["pattern"]).mean() > 0).all()


def test_new_samples_may_lack_genes():
    data = dataset([[10, 12], [0, 2], [5, 6]])
    result = result_of(data, [block([0, 1], [1]), block([2], [1])])
    np.testing.assert_array_equal(bq.project(result, data.take([1])), [[5, np.nan], [7, np.nan]])
    with pytest.raises(bq.InputError, match="none of the genes"):
        bq.project(result, bq.Dataset([[1]], ["other"], ["x"]))


def test_an_enumeration_stores_its_genes_values_instead(tmp_path):
    data = dataset(np.random.default_rng(0).normal(size=(30, 8)))
    result = bq.mine(data, bq.miner("random", n_patterns=1500, n_genes=3, n_conditions=2))
    result.save(tmp_path)
    assert not (tmp_path / "activity.parquet").exists()
    pd.testing.assert_frame_equal(bq.load(tmp_path).activity, result.activity)
    pd.testing.assert_frame_equal(bq.load(tmp_path).gene_table(), result.gene_table())


@pytest.mark.parametrize("activity", [[[1.0], [2.0]], pd.DataFrame([1, np.nan], ["c0", "c1"])])
def test_a_faulty_activity_is_blamed_on_its_miner(activity):
    miner = miner_of(lambda data, run: bq.Findings([block([0], [0])], activity=activity))
    with pytest.raises(bq.PluginError, match="Its activity must be"):
        bq.mine(dataset([[1, 2]]), miner)


def test_symbols_and_weights_reach_the_files_and_anndata(tmp_path):
    genes = pd.DataFrame({"symbol": ["A", None, "C"]}, ["g0", "g1", "g2"])
    data = dataset([[0, 4], [3, 1], [1, 1]], gene_info=genes)
    result_of(data, [block([1, 0], [1], gene_columns={"weight": [-1, 3]})]).save(tmp_path)
    result = bq.load(tmp_path)
    table = result.gene_table()[["gene", "sign", "weight", "symbol"]].fillna({"symbol": "none"})
    assert table.to_numpy().tolist() == [["g0", 1, 3, "A"], ["g1", -1, -1, "none"]]
    adata = anndata.AnnData(data.to_frame().T[::-1])
    result.to_anndata(adata)
    assert adata.varm["biquarry_weights"]["pattern_0"].tolist() == [3, -1, 0]
    assert adata.obsm["biquarry_activity"]["pattern_0"].to_dict() == {"c0": -0.75, "c1": 2.75}


def test_mine_writes_the_gene_table_and_the_activity(cli):
    cli("mine expression.tsv -m et-bicluster -o out")
    result = bq.load("out")
    activity = pd.read_csv("out/activity.tsv", sep="\t", index_col=0)
    pd.testing.assert_frame_equal(activity, result.activity, rtol=1e-6)
    genes = pd.read_csv("out/genes.tsv", sep="\t")
    pd.testing.assert_frame_equal(genes, result.gene_table(), rtol=1e-6, check_dtype=False)


def test_other_data_with_the_same_ids_are_not_evaluated(planted):
    result = bq.Result.from_patterns(planted.truth, planted)
    other = replace(planted, values=planted.values[::-1])
    for use in (
        lambda: bq.evaluate(result, other, "recovery"),
        lambda: bq.plot.heatmap(result, other),
    ):
        with pytest.raises(bq.InputError, match="not the data that the result was mined from"):
            use()
