import json
import tomllib

import jsonschema
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import biquarry as bq
from biquarry.harness import SUITES
from biquarry.harness.planning.make_plan import make_plan
from helpers import EXAMPLES, runs_of


def test_statistics_agree_with_scipy():
    scores = np.random.default_rng(0).normal(size=(12, 4)).round(0) + np.arange(4) / 2
    ranking = bq.compare(runs_of(dict(zip("abcd", scores.T, strict=True)))).rankings["untuned"]
    table = ranking.table.loc[list("abcd")]
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    assert table["rank"].tolist() == pytest.approx(stats.rankdata(-scores, axis=1).mean(axis=0))
    interval = stats.ttest_1samp(scores[:, 0], 0).confidence_interval()
    assert table.loc["a", ["low", "high"]].tolist() == pytest.approx(list(interval))
    error = np.sqrt(4 * 5 / (6 * 12))
    assert ranking.critical_difference == pytest.approx(2.569 * error, abs=1e-3)  # Demsar, table 5


@pytest.mark.parametrize(("better", "mean"), [("higher", 0.45), ("lower", 0.9)])
def test_a_failure_is_worst(better, mean):
    runs = runs_of({"flaky": [0.9, np.nan], "steady": [0.9, 0.0]}, better)
    table = bq.compare(runs).rankings["untuned"].table
    assert table.index[0] == "steady"
    assert table.loc["flaky", ["rank", "mean", "failed"]].tolist() == [1.75, mean, 0.5]


def test_a_grid_is_never_tuned_on_the_case_that_scores_it():
    noise = np.random.default_rng(0).random((41, 30))
    runs = runs_of({"plain": noise[0]} | {("grid", k): row for k, row in enumerate(noise[1:])})
    comparison = bq.compare(runs)
    assert list(comparison.rankings["untuned"].table.index) == ["plain"]
    tuned = comparison.rankings["tuned"].table.loc["grid, tuned"]
    assert tuned["low"] < 0.65 < noise[1:].max(axis=0).mean()
    runs = runs_of({("grid", 1): [1, 0], ("grid", 2): [0, 1]})
    assert bq.compare(runs).rankings["tuned"].table["mean"].tolist() == [0]
    assert bq.compare(runs).chosen["chosen"].tolist() == ["grid(k=2)", "grid(k=1)"]
    assert not bq.compare(runs[runs["seed"] == 0]).rankings


def test_seeds_on_one_file_are_one_case():
    runs = runs_of({"a": [1, 1, 1, 1], "b": [0, 0, 0, 0]})
    runs["dataset"] = runs["data_hash"] = np.where(runs["seed"] < 2, "x", "y")
    assert len(bq.compare(runs).rankings["untuned"].scores) == 2


def test_an_unknown_measure_is_named():
    with pytest.raises(bq.InputError, match=r"Did you mean 'e\.score'"):
        bq.compare(runs_of({"a": [1]}), "e.scor")


@pytest.mark.parametrize("name", SUITES)
def test_every_suite_is_sound(name):
    plan = make_plan(bq.suite(name))
    assert {"random", "rap"} <= {each.name for each in plan.configurations} - {
        "command",
        "external",
    }


@pytest.mark.slow
def test_a_suite_runs_by_name(cli):
    shown = cli("run --suite overlap -m random -m bimax -o out").stdout
    assert "Friedman" in shown
    assert pd.read_csv("out/ranking.tsv", sep="\t")["miner"].tolist() == ["bimax", "random"]
    assert "Did you mean 'noise'" in cli("run --suite nois", 2).stderr


def test_the_schema_knows_the_plugins(cli):
    schema = jsonschema.Draft202012Validator(json.loads(cli("schema").stdout))
    schema.check_schema(schema.schema)
    for path in EXAMPLES.glob("**/*.toml"):
        assert schema.is_valid(tomllib.loads(path.read_text())) == (path.name != "pyproject.toml")
    for miner, is_valid in [
        ({"name": "bimax", "params": {"discretizer": "zscore"}, "grid": {"limit": [1]}}, True),
        ({"name": "rap", "params": {"alhpa": 1}}, False),
        ({"name": "rap", "grid": {"alpha": [-1]}}, False),
    ]:
        assert schema.is_valid({"datasets": [{"path": "x"}], "miners": [miner]}) == is_valid


def test_a_case_in_which_all_fail_still_counts():
    runs = runs_of({"flaky": [1, np.nan, np.nan, np.nan], "broken": [np.nan] * 4})
    table = bq.compare(runs).rankings["untuned"].table
    assert table.loc["flaky", ["mean", "failed"]].tolist() == [0.25, 0.75]


def test_one_matrix_is_no_fresh_evidence_however_it_is_listed():
    runs = runs_of({"a": [1] * 3, "b": [0] * 3, ("grid", 1): [0] * 3, ("grid", 2): [1] * 3})
    for datasets in (runs["dataset"], runs["seed"].map(str)):
        comparison = bq.compare(runs.assign(data_hash="x", dataset=datasets))
        assert list(comparison.rankings) == ["untuned"]
        assert np.isnan(comparison.rankings["untuned"].friedman_p)
