"""Folders that version 0.1 wrote. They must open, whole, in every later one: never edit them."""

import json
import shutil
from pathlib import Path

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


@pytest.mark.parametrize(("kind", "load"), [("result", bq.load), ("experiment", bq.load_runs)])
def test_a_newer_format_is_named(stored, kind, load):
    manifest = stored / kind / f"{kind}.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 99}))
    with pytest.raises(bq.InputError, match=r"format 99.*Upgrade biquarry"):
        load(stored / kind)
