import shutil
from pathlib import Path

import pandas as pd
import pytest

import biquarry as bq
from biquarry.harness.execution.jobs import jobs_of
from biquarry.harness.execution.journal import Journal
from biquarry.harness.planning.experiment import Limits, read_experiment
from biquarry.harness.planning.make_plan import make_plan
from helpers import write_importers


def test_only_what_has_changed_is_done_again(lab, cli):
    first = bq.run_experiment(lab.write(seeds=2), "out")
    pd.testing.assert_frame_equal(bq.run_experiment("e.toml", "out"), first)
    pd.testing.assert_frame_equal(bq.load_runs("out"), first)
    lab.write(seeds=3, evaluators=["recovery", "overview"])
    assert "3 runs: 1 to mine, 2 only to score" in cli("run e.toml -o out --dry-run").stdout
    assert bq.run_experiment("e.toml", "out")["overview.n_patterns"].tolist() == [1] * 3
    assert len(lab.pids) == 3
    shutil.rmtree(f"out/{first['result'][0]}")
    bq.run_experiment("e.toml", "out")
    assert len(lab.pids) == 4
    Path("unruly.py").write_text(Path("unruly.py").read_text().replace("30", "20"))
    assert bq.run_experiment("e.toml", "out")["overview.max_genes"].tolist() == [20] * 3


def test_a_result_that_has_lost_a_file_is_mined_again(lab):
    Path("out", bq.run_experiment(lab.write(), "out")["result"][0], "patterns.parquet").unlink()
    assert bq.run_experiment(lab.write(evaluators=["overview"]), "out")["status"][0] == "ok"


def test_a_dry_run_writes_nothing(lab, cli):
    assert "unruly(" in cli(f"run {lab.write()} -o out --dry-run").stdout
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("expression.tsv", "0.5", "0.6", {"rap", "fmaca", "scores"}),
        ("samples.tsv", "case", "ill", {"fmaca", "scores"}),
        ("sets.gmt", "planted_0", "renamed", {"scores"}),
        ("e.toml", "expression.tsv", "copy.tsv", set()),
        ("e.toml", "label = 'label'", "label = 'label', transform = 'none'", {"rap", "fmaca"}),
        ("e.toml", "'rap'", "'rap', params = {alpha = 1}", {"rap"}),
    ],
)
def test_keys_follow_content(workdir, file, old, new, changed):
    def keys():
        plan = make_plan(read_experiment(workdir / "e.toml"))
        jobs = list(jobs_of(plan, Journal(workdir, Limits())))
        return {j.configuration.name: j.key for j in jobs} | {
            "scores": (jobs[0].input.keys, plan.evaluator_keys)
        }

    shutil.copy("expression.tsv", "copy.tsv")
    Path("e.toml").write_text(
        "datasets = [{path = 'expression.tsv', samples = 'samples.tsv', label = 'label'}]\n"
        "miners = [{name = 'rap'}, {name = 'fmaca'}]\n"
        "evaluators = [{name = 'enrichment', params = {gene_sets = 'sets.gmt'}}]"
    )
    before = keys()
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert {name for name, key in keys().items() if key != before[name]} == changed


def test_editing_an_imported_module_repeats_the_runs(workdir):
    for size in (7, 12):
        runs = bq.run_experiment(write_importers(workdir / "code", size), "out")
        assert runs["overview.max_genes"].tolist() == [size] * 2


@pytest.mark.parametrize("name", ["patterns.parquet", "result.json"])
def test_a_damaged_run_and_a_damaged_table_are_made_again(lab, name):
    first = bq.run_experiment(lab.write(), "out")
    for path in (Path("out", first["result"][0], name), Path("out/runs.parquet")):
        path.write_bytes(path.read_bytes()[:50])
    pd.testing.assert_frame_equal(
        lab.timeless(bq.run_experiment("e.toml", "out")), lab.timeless(first)
    )
    assert len(lab.pids) == 2
    assert len(bq.load("out/" + bq.load_runs("out")["result"][0]).patterns) == 1


def test_forked_children_share_their_memory(lab):
    well, forks = bq.run_experiment(lab.write(["well", "forks"]), "out")["peak_mb"]
    assert forks < 1.3 * well
