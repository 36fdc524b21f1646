import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biquarry as bq
from biquarry.testing import check_plugin
from helpers import EXAMPLES

SCRIPT = """
import csv, json, sys
matrix, output, count = sys.argv[1:4]
header, *rows = csv.reader(open(matrix, encoding="utf-8"), delimiter="\\t")
genes = [row[0] for row in rows[: int(count)]]
json.dump({"biclusters": [{"genes": genes, "samples": header[1:3]}]}, open(output, "w"))
"""


@pytest.fixture
def script(workdir):
    Path("first.py").write_text(SCRIPT)
    return [sys.executable, "-S", "first.py", "{input}", "{output}", "{n}"]


def test_a_command_conforms_and_gets_no_shell(script, planted):
    check_plugin(bq.miner("command", command=script, options={"n": 3}))
    miner = bq.miner("command", command=[*script, "; touch x", "$(touch x)"], options={"n": 3})
    assert bq.mine(planted, miner).patterns[0].genes == list(planted.genes[:3])
    assert Path("first.py").absolute() in miner.files()


def test_an_edited_script_runs_again(script):
    Path("e.toml").write_text(
        "datasets = [{path = 'expression.tsv'}]\nevaluators = [{name = 'overview'}]\n[[miners]]\n"
        f"name = 'command'\nparams = {{command = {json.dumps(script)}}}\n"
        "grid = {options = [{n = 2}, {n = 3}]}"
    )
    assert bq.run_experiment("e.toml", "out")["overview.max_genes"].tolist() == [2, 3]
    Path("first.py").write_text(SCRIPT.replace("int(count)", "2 * int(count)"))
    assert bq.run_experiment("e.toml", "out")["overview.max_genes"].tolist() == [4, 6]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["no-such-program"], "cannot be run"),
        ([sys.executable, "-c", "raise SystemExit('it broke')"], "status 1. it broke"),
        ([sys.executable, "-c", "pass"], "did not write"),
    ],
)
def test_a_command_that_fails_says_how(planted, command, message):
    with pytest.raises(bq.PluginError, match=message):
        bq.mine(planted, bq.miner("command", command=command))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_example(tmp_path):
    runs = bq.run_experiment(EXAMPLES / "r_miners/experiment.toml", tmp_path)
    if runs["message"].str.contains("no package called").any():
        pytest.skip("R lacks a package")
    assert set(runs["status"]) <= {"ok", "empty"}
    assert runs.groupby("miner")["recovery.ce"].mean()["R isa2"] > 0.5


@pytest.mark.parametrize(
    ("estimator", "options"),
    [("KMeans", {"n_clusters": 3, "n_init": 5}), ("SpectralCoclustering", {"n_clusters": 3})],
)
def test_an_estimator_finds_clear_groups(estimator, options):
    values = np.kron(np.eye(3), np.ones((20, 6))) * 5 + np.random.default_rng(0).random((60, 18))
    data = bq.Dataset.from_frame(pd.DataFrame(values).add_prefix("c").add_prefix("g", axis=0))
    given = {"estimator": f"sklearn.cluster.{estimator}", "options": options}
    found = bq.mine(data, bq.miner("sklearn", **given, standardise=False), transform="none")
    assert sorted(p.genes for p in found.patterns) == sorted(
        data.genes.to_numpy().reshape(3, 20).tolist()
    )
    assert set(found.patterns.n_conditions) == {18 if estimator == "KMeans" else 6}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"estimator": "sklearn.cluster.Nope"}, "cannot be imported"),
        ({"estimator": "os.getcwd"}, "not an estimator"),
        ({"estimator": "sklearn.cluster.KMeans", "options": {"k": 3}}, "'k'"),
    ],
)
def test_a_wrong_estimator_is_refused_at_once(given, message):
    with pytest.raises(bq.InputError, match=message):
        bq.miner("sklearn", **given)


def test_masks_and_files_made_elsewhere_are_scored(planted, cli):
    result = bq.Result.from_masks(*planted.truth.to_masks(), planted)
    result.save("masks")
    for found in (result, bq.load("masks")):
        assert bq.evaluate(found, planted, "recovery").summary["ce"] == 1
        assert "made elsewhere" in bq.evaluate(found, planted, "stability").skipped
    with pytest.raises(bq.InputError, match="patterns x 200 genes"):
        bq.Result.from_masks(*(mask.T for mask in planted.truth.to_masks()), planted)
    blocks = [{"genes": p.genes, "samples": p.conditions} for p in planted.truth]
    Path("found.json").write_text(json.dumps({"biclusters": blocks}))
    assert (
        bq.Result.from_patterns(bq.read_patterns("found.json"), planted).patterns == result.patterns
    )
    cli("mine expression.tsv -m external -p path=found.json -o json")
    assert bq.load("json").patterns == result.patterns
    cli("mine expression.tsv -m external -p path=sets.gmt -o gmt")
    assert set(bq.load("gmt").patterns.n_conditions) == {40}
    Path("sets.gmt").write_text("a\t\tunknown\n")
    assert "'unknown'" in cli("mine expression.tsv -m external -p path=sets.gmt -o x", 2).stderr
