"""Directions, hub genes, networks and the matching of two results."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import hypergeom

import biquarry as bq
from helpers import block, dataset, result_of

UP, DOWN = [f"g{n}" for n in range(12)], [f"g{n}" for n in range(12, 30)]


@pytest.fixture
def mined(cli):
    """In the first 10 samples, 12 genes go up and 18 go down."""
    values = np.random.default_rng(0).normal(size=(300, 40))
    values[:30, :10] += np.repeat([4, -4], [12, 18])[:, None]
    data = dataset(values)
    data.to_frame().to_csv("m.tsv", sep="\t")
    sheet = pd.DataFrame({"stress": ["heat"] * 10 + ["none"] * 30}, data.conditions)
    sheet.to_csv("s.tsv", sep="\t")
    pd.DataFrame({"symbol": "<S>" + data.genes}, data.genes).to_csv("g.tsv", sep="\t")
    sets = {"chaperones": UP, "ribosome": DOWN, "rest": data.genes[30:]}
    Path("k.gmt").write_text("".join("\t".join([n, "", *g]) + "\n" for n, g in sets.items()))
    return cli("mine m.tsv --samples s.tsv --gene-info g.tsv --gene-sets k.gmt -o out").stdout


def test_the_terminal_has_hubs_the_trait_and_each_direction(mined):
    assert bq.load("out").gene_table()["symbol"][0] in mined
    assert "stress = heat" in mined
    assert "up: chaperones; down: ribosome" in mined


def test_every_export_has_the_signs(mined):
    row = pd.read_csv("out/patterns.tsv", sep="\t").iloc[0]
    sets, genes = bq.read_gene_sets("out/patterns.gmt"), bq.load("out").gene_table()
    for side, expected in {"up": UP, "down": DOWN}.items():
        assert {*row[f"genes_{side}"].split(", ")} == {*sets[f"pattern_0_{side}"]} == {*expected}
    assert {*sets["pattern_0"]} == {*UP, *DOWN}
    hubs = row["hub_genes"].replace(" (down)", "").split(", ")
    assert hubs == genes["symbol"][:10].tolist()
    assert pd.read_csv("out/traits.tsv", sep="\t")["r"].item() < -0.9
    edges = nx.read_graphml("out/network.graphml")["pattern_0"]
    for hub in genes[:20].itertuples():
        edge = edges[f"gene:{hub.gene}"]
        assert (edge["sign"], edge["weight"]) == pytest.approx((hub.sign, abs(hub.correlation)))


def test_each_direction_is_a_hypergeometric_test_of_its_own(mined):
    judge = bq.evaluator("enrichment", gene_sets="k.gmt")
    terms = bq.evaluate(bq.load("out"), bq.read("m.tsv"), judge).tables["terms"]
    assert terms[["direction", "term"]].to_numpy().tolist() == [
        ["up", "chaperones"],
        ["down", "ribosome"],
    ]
    assert terms["p"].tolist() == pytest.approx(
        [hypergeom.sf(n - 1, 300, n, n) for n in (12, 18)], rel=1e-9, abs=0
    )


@pytest.mark.filterwarnings("error")
def test_no_term_is_shown_where_none_is_hit():
    values = np.random.default_rng(0).normal(size=(80, 9))
    data = dataset(values, gene_sets={"a": [f"g{n}" for n in range(50, 80)]})
    judge = bq.evaluator("enrichment")
    found = bq.evaluate(result_of(data, [block(range(5), range(5))]), data, judge)
    assert judge.pattern_columns(found)["best_term"].isna().all()


def test_any_result_has_both_networks(cli):
    data = dataset(np.random.default_rng(0).normal(size=(30, 200)))
    found = [block(rows, range(200)) for rows in (range(10), range(2, 12), range(20, 30))]
    result_of(data, found).save("out")
    cli("export out -o hubs.graphml")
    cli("export out -o hubs.dot")
    cli("export out --graph similarity -o similar.graphml")
    assert nx.read_graphml("hubs.graphml").number_of_edges() == 30
    ((*ends, about),) = nx.read_graphml("similar.graphml").edges(data=True)
    assert (ends, about["jaccard"]) == (["pattern_0", "pattern_1"], pytest.approx(8 / 12))


def test_two_results_are_matched_over_their_common_genes(cli):
    data = dataset(np.random.default_rng(0).normal(size=(100, 20)))
    first = result_of(data, [block(r, range(20)) for r in (range(10), range(50, 60), range(6))])
    other = bq.Dataset(data.values[2:], data.genes[2:].str.upper(), data.conditions)
    found = [bq.Pattern(other.genes[at : at + 10], other.conditions) for at in (70, 0)]
    second = result_of(other, found)
    table = bq.match(first, second)
    assert table["match"].tolist() == [1, pd.NA, 1]
    assert table["mutual"].tolist() == [True, False, False]
    assert table["jaccard"].tolist() == [0.8, 0, 0.4]
    assert table["p_adjusted"][0] == pytest.approx(6 * hypergeom.sf(7, 98, 8, 10), rel=1e-9, abs=0)
    assert table["r"][0] == pytest.approx(
        first.activity["pattern_0"].corr(second.activity["pattern_1"])
    )
    first.save("a")
    second.save("b")
    assert "2 of 3 patterns" in cli("match a b -o matches.tsv").stdout
    assert "is taken" in cli("match a b -o matches.tsv", 2).output
    assert bq.match(first, result_of(data, []))["shared"].tolist() == [0, 0, 0]
    assert bq.match(result_of(data, []), first).empty


def test_plots_take_a_pattern_and_the_table_has_its_genes(planted):
    result = bq.mine(planted, "random")
    assert result.patterns.to_frame()["genes"][3] == tuple(result.patterns[3].genes)
    by_number, by_itself = (
        bq.plot.heatmap(result, planted, which, Figure().subplots()).images[0].get_array()
        for which in (3, result.patterns[3])
    )
    assert np.array_equal(by_number, by_itself)
    drawn = bq.plot.activity(result, planted, result.patterns[3], ax=Figure().subplots())
    others, own = (dots.get_offsets()[:, 1] for dots in drawn.collections[-2:])
    activity, named = result.activity["pattern_3"], result.patterns[3].conditions
    assert np.array_equal(own, activity[named])
    assert np.array_equal(others, activity.drop(named))
    with pytest.raises(bq.InputError, match="not one of"):
        bq.plot.profile(result, planted, planted.truth[0])


@pytest.mark.slow
def test_airway_with_versioned_ids_from_counts_to_terms(public):
    counts = pd.read_csv(public / "rnaseq/airway/counts.tsv.gz", sep="\t", index_col=0)
    data = bq.Dataset.from_frame(
        counts.rename(index="{}.7".format),
        samples=public / "rnaseq/airway/samples.tsv",
        gene_info=public / "gene_ids/human.tsv.gz",
    )
    result = bq.mine(data, adjust_for=["cell"])
    best = bq.evaluate(result, data, "traits").per_pattern.loc[0]
    assert (best["trait"], best["level"], best["p_adjusted"] < 0.05) == ("dex", "trt", True)
    assert result.gene_table().query("pattern == 0 and symbol == 'FKBP5'")["sign"].item() == 1
    judge = bq.evaluator("enrichment", gene_sets=public / "genesets/human_go_bp.gmt.gz")
    terms = bq.evaluate(result, data, judge).tables["terms"]
    assert set(terms.query("pattern == 0")["direction"]) == {"up", "down"}
