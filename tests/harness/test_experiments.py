import json
import runpy

import pandas as pd
import pytest

import biquarry as bq
from helpers import EXAMPLES

EXPERIMENT = """
seeds = [0, 1]

[[datasets]]
path = "${MATRIX}.tsv"

[[datasets]]
source = "planted"
params = { pattern = "range", n_genes = 120, n_biclusters = 2, bicluster_genes = 8 }
grid = { noise = [0.0, 0.1] }

[[miners]]
name = "rap"
params = { alpha = 0.5 }
grid = { min_support = [12, 500] }

[[evaluators]]
name = "enrichment"
params = { gene_sets = "sets.gmt" }
"""
FAULTY = """
from biquarry import *

class Faulty(Miner):
    name = "faulty"
    def mine(self, data, run):
        return 1 / 0

class Supervised(Faulty):
    name = "supervised"
    needs = Needs.LABELS
    def mine(self, data, run):
        return [Pattern(data.genes, data.labels.index)]

biquarry_miners = hookimpl(lambda: [Faulty, Supervised])
"""


@pytest.fixture
def experiment(workdir, monkeypatch):
    monkeypatch.setenv("MATRIX", "expression")
    (workdir / "e.toml").write_text(EXPERIMENT)
    return workdir / "e.toml"


def test_every_combination_runs_and_is_stored(experiment, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    runs = bq.run_experiment(experiment, "out")
    assert len(runs) == len(runs.drop_duplicates(["dataset", "params", "seed"])) == 12
    assert runs["status"].tolist() == ["ok", "empty"] * 6
    stored = pd.read_csv("out/runs.tsv", sep="\t")
    assert list(stored) == list(runs)
    assert stored["enrichment.terms_enriched"].tolist()[:2] == [2, 0]
    for row in stored.itertuples():
        result = bq.load(f"out/{row.result}")
        seed = row.seed if pd.isna(row.draw) else row.draw
        assert (len(result.patterns), result.provenance["seed"]) == (row.n_patterns, seed)
        assert json.loads(row.params).items() <= result.provenance["params"].items()


def test_a_run_on_generated_data_can_be_evaluated_later(cli, experiment):
    assert "rap(min_support=12)" in cli("run e.toml -o out").stdout
    folder = pd.read_csv("out/runs.tsv", sep="\t")["result"].iloc[-2]
    assert "terms_enriched" in cli(f"evaluate out/{folder} -e enrichment").stdout


def test_a_failure_is_that_runs_alone(cli, workdir):
    (workdir / "faulty.py").write_text(FAULTY)
    (workdir / "e.toml").write_text(
        "plugins = ['faulty.py']\ndatasets = [{path = 'expression.tsv'}]\n"
        "miners = [{name = 'faulty'}, {name = 'supervised'}, {name = 'rap'}]"
    )
    assert "ZeroDivisionError" in cli("run e.toml -o out", 1).stdout
    assert pd.read_csv("out/runs.tsv", sep="\t")["status"].tolist() == ["error", "skipped", "ok"]


def test_an_experiment_may_grow_but_not_replace_another(cli, experiment):
    cli("run e.toml -o out")
    experiment.write_text(EXPERIMENT.replace("[0, 1]", "[0, 1, 2]"))
    cli("run e.toml -o out")
    experiment.write_text(EXPERIMENT.replace("[0, 1]", "[3]"))
    assert "--overwrite" in cli("run e.toml -o out", 2).stderr
    cli("run e.toml -o out --overwrite")
    table = experiment.parent / "out/runs.tsv"
    table.write_text("my notes")
    assert "will not be replaced" in cli("run e.toml -o out --overwrite", 2).stderr
    assert table.read_text() == "my notes"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("seeds =", "seed =", "Did you mean 'seeds'?"),
        ("[[miners]]", "[[miner]]", "Did you mean 'miners'?"),
        ("[[miners]]", "[[miners]", "line 12"),
        (
            "grid = { noise",
            "gird = { noise",
            "datasets[2]: 'gird' is unknown. Did you mean 'grid'?",
        ),
        ('"rap"', '"RAP"', "Did you mean 'rap'?"),
        ("[12, 500]", "[12, -1]", "min_support must be greater than 0"),
        ("[12, 500]", "12", "miners[1].grid must be a valid list"),
        ("[12, 500]", "[12, 12]", "listed twice"),
        ("alpha = 0.5", "min_support = 1", "both params and grid"),
        ("${MATRIX}", "${UNSET_NAME}", "UNSET_NAME is not set"),
        ("${MATRIX}", "absent", "absent.tsv"),
        ("sets.gmt", "absent.gmt", "absent.gmt"),
        ("n_genes = 120", "n_genes = 10", "Raise n_genes"),
        ("seeds = [0, 1]", "limits = { runs = 5 }", "limits = { runs = 6 }"),
        ("seeds = [0, 1]", "limits = { memory = 'lots' }", "limits.memory"),
    ],
)
def test_a_mistake_stops_everything_before_it_starts(cli, experiment, right, wrong, message):
    experiment.write_text(EXPERIMENT.replace(right, wrong))
    assert message in cli("run e.toml -o out", 2).stderr
    assert not (experiment.parent / "out").exists()


@pytest.mark.slow
def test_the_cell_cycle_example(public, tmp_path, monkeypatch):
    monkeypatch.setenv("BIQUARRY_DATA", str(public))
    runs = bq.run_experiment(EXAMPLES / "cell_cycle.toml", tmp_path).set_index("miner")
    assert (
        runs["enrichment.fraction_enriched"]["seed-based"]
        > 0.5
        > runs["enrichment.fraction_enriched"]["random"]
    )


@pytest.mark.slow
def test_the_papers_studies_run(public, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BIQUARRY_DATA", str(public))
    runpy.run_path(EXAMPLES / "paper_studies.py")["main"](tmp_path)
    assert "cohort_auc" in capsys.readouterr().out
    runs = pd.read_csv(tmp_path / "breast_biomarkers/runs.tsv", sep="\t")
    assert runs["prediction.auc"].between(0.6, 1).all()
    runs = pd.read_csv(tmp_path / "yeast_stress/runs.tsv", sep="\t", index_col="miner")
    assert runs["overview.max_genes"].to_dict() == {"rap": 5, "et-bicluster": 14}


def test_a_dataset_takes_the_options_of_the_command_line(cli, workdir):
    pd.read_csv("expression.tsv", sep="\t", index_col=0).T.to_csv("across.csv")
    options = (
        "samples_in_rows = true\nsamples = 'samples.tsv'\ntransform = 'center'\ntop_genes = 50"
    )
    text = f"miners = [{{name = 'rap'}}]\n[[datasets]]\npath = 'across.csv'\n{options}\n"
    (workdir / "e.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    ran = bq.load("runs/" + bq.run_experiment("e.toml", "runs")["result"][0])
    options = "--samples-in-rows --samples samples.tsv --transform center --top-genes 50"
    cli(f"mine across.csv -m rap {options} -o out")
    assert ran.patterns == bq.load("out").patterns
    assert ran.provenance["input"] == bq.load("out").provenance["input"]
    cli("evaluate out -e overview")
