"""Folders that version 0.1 wrote. They must open, whole, in every later one: never edit them."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import biquarry as bq


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "format_1")


def test_a_result_opens_whole(stored):
    result = bq.load(stored / "result")
    assert list(result.patterns) == [
        bq.Pattern(
            ["g01", "g03"],
            ["c01", "c10"],
            {"support": 1.5},
            {"model": "é"},
            {"sign": [1, -1]},
            {"level": ["up", "down"]},
            [("g03", "c10")],
        ),
        bq.Pattern(["g02"], ["c02"], {"support": 0.5}, gene_columns={"sign": [1]}),
    ]
    assert result.tables["extra"].to_dict("list") == {"x": [1, 2]}
    assert list(result.graphs["links"].edges(data="weight")) == [("a", "b", 2.0)]
    assert list(result.graphs["order"].edges) == [(0, 1)]
    assert (result.truncated, result.provenance["seed"], list(result.fitted)) == (
        True,
        3,
        ["center"],
    )


def test_an_experiment_opens_with_its_results_and_evaluations(stored):
    runs = bq.load_runs(stored / "experiment")
    assert runs["status"].tolist() == ["ok", "ok"]
    assert list(bq.compare(runs).rankings["untuned"].table.index) == ["las", "random"]
    folder = stored / "experiment" / runs["result"][0]
    assert len(bq.load(folder).patterns) == runs["n_patterns"][0]
    assert "Evaluation: overview" in bq.write_report(folder).read_text("utf-8")
    assert "Ranking" in bq.write_report(stored / "experiment").read_text("utf-8")


def test_a_result_gets_its_activity_from_its_input(stored):
    result = bq.load(stored / "result")
    data = bq.source("planted", **result.provenance["input"]["params"]).load(bq.Run(0))
    centred = data.to_frame().sub(data.to_frame().mean(axis=1), axis=0)
    expected = (centred.loc["g01"] - centred.loc["g03"]) / 2
    assert result.activity["pattern_0"].tolist() == pytest.approx(expected.tolist())
    assert result.gene_table()["gene"].tolist()[-1] == "g02"


def test_without_its_input_a_result_still_gives_genes_and_projections(stored):
    manifest = stored / "result" / "result.json"
    record = json.loads(manifest.read_bytes())
    data = bq.source("planted", **record["input"]["params"]).load(bq.Run(0))
    expected = bq.load(stored / "result").activity
    manifest.write_text(json.dumps(record | {"input": {"hash": data.digest, "path": "gone.tsv"}}))
    result = bq.load(stored / "result")
    with pytest.raises(bq.InputError, match=r"biquarry\.project"):
        _ = result.activity
    assert result.gene_table()["sign"].tolist() == [1, -1, 1]
    assert bq.project(result, data).to_numpy() == pytest.approx(expected.to_numpy())
    result.save(stored / "again")
    assert bq.load(stored / "again").patterns == result.patterns


def test_the_recorded_preparation_of_counts_is_replayed(cli):
    """The expected values are those that version 0.1 gave."""
    folder = shutil.copytree(Path(__file__).with_name("format_1_counts"), "counts")
    result = bq.load(folder)
    data = bq.source("planted", **result.provenance["input"]["params"]).load(bq.Run(4))
    corner = bq.prepare_like(result, data).values[:2, :2].ravel()
    assert corner == pytest.approx([-0.11645074, 0.06247072, 0.39018947, 0.26623713])
    assert bq.evaluate(result, data, "coherence").summary["msr"] == pytest.approx(0.18299100973)
    again = bq.mine_again(result, data, bq.Run()).fitted
    pd.testing.assert_frame_equal(again, result.fitted, check_dtype=False)
    assert "0.183" in cli("evaluate counts -e coherence").output
    cli("report counts")
    assert "corrected for library size, took log2(4 + x)" in Path("counts/report.html").read_text()
    assert json.loads(Path("counts/result.json").read_text())["format_version"] == 1


@pytest.mark.parametrize(("kind", "load"), [("result", bq.load), ("experiment", bq.load_runs)])
def test_a_newer_format_is_named(stored, kind, load):
    manifest = stored / kind / f"{kind}.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 99}))
    with pytest.raises(bq.InputError, match=r"format 99.*Upgrade biquarry"):
        load(stored / kind)
