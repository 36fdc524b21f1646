import os
import shlex
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import biquarry as bq
from biquarry.cli import app

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "public" in item.fixturenames:
            item.add_marker(pytest.mark.realdata)


@pytest.fixture(scope="session")
def public():
    """The folder of public data sets."""
    if not os.environ.get("BIQUARRY_DATA"):
        pytest.skip("BIQUARRY_DATA is not set")
    return Path(os.environ["BIQUARRY_DATA"]).resolve()


@pytest.fixture(scope="session")
def planted():
    """Small data with two clear range patterns."""
    sizes = {"n_genes": 200, "n_conditions": 40, "n_biclusters": 2, "bicluster_genes": 10}
    return bq.source("planted", pattern="range", **sizes).load(bq.Run(seed=1))


@pytest.fixture
def workdir(tmp_path, monkeypatch, planted):
    """The current folder, with expression.tsv, samples.tsv and sets.gmt in it."""
    monkeypatch.chdir(tmp_path)
    planted.to_frame().round(3).to_csv("expression.tsv", sep="\t")
    sheet = planted.condition_info.assign(batch=["a", "b"] * 20)
    sheet.to_csv("samples.tsv", sep="\t")
    lines = ["\t".join([name, "", *genes]) for name, genes in planted.gene_sets.items()]
    Path("sets.gmt").write_text("\n".join(lines) + "\n")
    return tmp_path


@pytest.fixture
def cli(workdir):
    """Run a command line in `workdir`, and check its exit status."""

    def run(line, status=0):
        outcome = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome

    return run
