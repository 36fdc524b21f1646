import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import biquarry as bq
from biquarry.io.export import write_tsv
from core.test_model import DATA, RICH
from helpers import block, result_of


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_everything_survives(tmp_path):
    graph = nx.DiGraph([(("a", "b"), ("a",), {"weight": 2.5})], title="lattice")
    graph.add_node(("c",), size=3)
    table = pd.DataFrame({"x": [1.5, np.nan], "y": ["=a", "007"]}, pd.Index(["p", "q"], name="id"))
    found = bq.Findings(RICH, {"a/table": table}, {"lattice": lambda: graph}, truncated=True)
    result = result_of(DATA, found)
    result.save(tmp_path / "new" / "out")
    loaded = bq.load(tmp_path / "new" / "out")
    assert list(loaded.patterns) == RICH
    assert (loaded.provenance, loaded.truncated) == (result.provenance, True)
    pd.testing.assert_frame_equal(loaded.tables["a/table"], table)
    assert nx.utils.graphs_equal(loaded.graphs["lattice"], graph)
    assert {path.suffix for path in (tmp_path / "new" / "out").iterdir()} == {".json", ".parquet"}


@pytest.mark.parametrize("min_support", [10, 1000])
def test_a_miners_arrays_survive(tmp_path, planted, min_support):
    miner = bq.miner("et-bicluster", search="exhaustive", keep="all", min_support=min_support)
    result = bq.mine(planted, miner)
    result.save(tmp_path)
    assert bq.load(tmp_path).patterns == result.patterns


def test_a_different_result_needs_overwrite(tmp_path):
    (tmp_path / "mine.txt").write_text("keep me")
    first = result_of(DATA, bq.Findings(RICH, {"old": pd.DataFrame({"a": [1]})}))
    first.save(tmp_path)
    replace(first, provenance=first.provenance | {"seconds": 99.0}).save(tmp_path)
    before, second = contents(tmp_path), result_of(DATA, [block([1], [1])])
    with pytest.raises(bq.InputError, match="overwrite"):
        second.save(tmp_path)
    assert contents(tmp_path) == before
    second.save(tmp_path, overwrite=True)
    assert bq.load(tmp_path).patterns == second.patterns
    assert before.keys() - contents(tmp_path).keys() == {"table.old.parquet"}


@pytest.mark.parametrize("name", ["result.json", "patterns.parquet"])
def test_a_foreign_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(bq.InputError, match="another folder"):
        result_of(DATA, RICH).save(tmp_path, overwrite=True)
    assert contents(tmp_path) == {name: b'{"mine": 1}'}


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    def full_disk(path, data):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full_disk)
    with pytest.raises(OSError, match="No space"):
        result_of(DATA, RICH).save(tmp_path / "a" / "b")
    assert not list(tmp_path.iterdir())


def test_damage_and_newer_formats_are_named(tmp_path):
    with pytest.raises(bq.InputError, match="no result"):
        bq.load(tmp_path)
    result_of(DATA, RICH).save(tmp_path)
    (tmp_path / "genes.parquet").write_bytes(b"")
    with pytest.raises(bq.InputError, match=r"genes\.parquet is missing, or has changed"):
        bq.load(tmp_path)
    manifest = json.loads((tmp_path / "result.json").read_text())
    (tmp_path / "result.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(bq.InputError, match="Upgrade"):
        bq.load(tmp_path)


def test_exported_text_is_no_formula(tmp_path):
    frame = pd.DataFrame(
        {"=h": ["=A1", "-x", "ok"], "n": [-1, 2, 3]}, pd.Index(list("@+a"), name="id")
    )
    write_tsv(frame, tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "id\t'=h\tn\n'@\t'=A1\t-1\n'+\t'-x\t2\na\tok\t3\n"
