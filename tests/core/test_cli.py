import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import biquarry as bq


def test_mine_then_evaluate(cli, planted):
    assert "planted_" in cli("mine expression.tsv -m rap --gene-sets sets.gmt -o out").stdout
    patterns = bq.load("out").patterns
    assert patterns == bq.mine(bq.read("expression.tsv"), "rap").patterns
    table = pd.read_csv("out/patterns.tsv", sep="\t")
    assert table["genes"].tolist() == [", ".join(pattern.genes) for pattern in patterns]
    assert table["conditions"].tolist() == [", ".join(pattern.conditions) for pattern in patterns]
    assert [*map(list, bq.read_gene_sets(Path("out/patterns.gmt")).values())] == [
        p.genes for p in patterns
    ]
    assert "terms_enriched" in cli("evaluate out -e enrichment -p gene_sets=sets.gmt").stdout
    assert "skipped" in cli("evaluate out -e enrichment").stdout


def test_evaluate_checks_the_input(cli, workdir):
    cli("mine expression.tsv -m rap -o out")
    moved = (workdir / "expression.tsv").rename("moved.tsv")
    assert "--data" in cli("evaluate out -e overview", 2).stderr
    cli("evaluate out -e overview --data moved.tsv")
    moved.write_text(moved.read_text().replace("0.5", "0.6"))
    assert "hash differs" in cli("evaluate out -e overview --data moved.tsv", 2).stderr


def test_earlier_work_is_safe(cli, workdir):
    cli("mine expression.tsv -m rap --gene-sets sets.gmt -o out")
    cli("mine expression.tsv -m rap -o out")
    assert list(workdir.glob("out/enrichment*"))
    assert "--overwrite" in cli("mine expression.tsv -m rap -p alpha=1 -o out", 2).stderr
    cli("mine expression.tsv -m rap -p alpha=1 -o out --overwrite")
    assert not list(workdir.glob("out/enrichment*"))
    (workdir / "out/patterns.tsv").write_text("my edits")
    cli("mine expression.tsv -m rap -o out --overwrite", 2)
    assert (workdir / "out/patterns.tsv").read_text() == "my edits"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("expression.tsv -m rapp", "Did you mean 'rap'?"),
        ("expression.tsv -p alpah=1", "Did you mean 'alpha'?"),
        ("expression.tsv -p epsilon=1.5", "epsilon must be less than 1"),
        ("expression.tsv -p alpha=nan", "alpha must be a finite number"),
        ("expression.tsv -p min_support=-1", "greater than 0, or 'auto'"),
        ("expression.tsv -p keep=closed", "'top', 'maximal' or 'all'"),
        ("expression.tsv -p alpha", "KEY=VALUE"),
        ("expression.tsv --gene-sets none.gmt", "none.gmt"),
        ("expression.tsv --gene-sets other.gmt", "'TP53'"),
        ("expression.tsv --plugin none.py", "none.py"),
        ("none.tsv", "none.tsv"),
        ("text.tsv", "'[high]'"),
    ],
)
def test_bad_input_gets_one_message(cli, workdir, arguments, message):
    (workdir / "text.tsv").write_text("gene\ta\tb\ng1\t1\t2\ng2\t[high]\t3\ng3\t4\t5\n")
    (workdir / "other.gmt").write_text("human\t\tTP53\tBRCA1\n")
    before = set(workdir.iterdir())
    outcome = cli(f"mine -m et-bicluster {arguments} -o out", 2)
    assert message in outcome.stderr
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1)
    assert set(workdir.iterdir()) == before


@pytest.mark.slow
def test_demo(cli):
    assert re.search(r"auto (wins|does beat)", cli("demo").stdout)
    assert set(pd.read_csv("biquarry-demo/runs.tsv", sep="\t")["status"]) <= {"ok", "empty"}
    cli("demo")


@pytest.mark.slow
def test_rap_needs_no_parameter_on_yeast(cli, public):
    cli(f"mine {public}/yeast/gasch2000.tsv.gz -m rap --top-genes 2000 -o out")
    assert len(bq.load("out").patterns) > 20


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["mine", "--help"], "numpy"), (["list"], "biquarry.harness.execution.execute")],
)
def test_a_quick_command_imports_little(words, unwanted):
    line = [sys.executable, "-X", "importtime", "-m", "biquarry", *words]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "typer" in imported
    assert not imported & {unwanted, "numba", "matplotlib", "scipy"}


def test_a_folder_may_have_a_time_in_its_name(cli, workdir):
    (workdir / "e.toml").write_text(
        "datasets = [{path = 'expression.tsv'}]\nminers = [{name = 'random'}]"
    )
    cli("run e.toml -o run-12:30")
    assert bq.load_runs("run-12:30")["status"].tolist() == ["ok"]
    cli("mine expression.tsv -m random -o mine-12:30")
    cli("evaluate mine-12:30 -e coherence")
    cli("report mine-12:30")
    assert "coherence" in (workdir / "mine-12:30/report.html").read_text("utf-8")
    bq.read("expression.tsv").to_frame().to_parquet(workdir / "at-12:30.parquet")
    assert len(bq.read("at-12:30.parquet").genes) == 200
