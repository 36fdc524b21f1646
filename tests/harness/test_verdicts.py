"""The statistics find real differences, and no others."""

from itertools import permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import biquarry as bq
from biquarry.harness.planning.experiment import read_experiment
from biquarry.harness.planning.make_plan import make_plan
from biquarry.harness.results.significance import friedman_p, holm, signed_rank_p
from helpers import block, dataset, judged, miner_of, runs_of


def ranking_of(scores, which="untuned"):
    return bq.compare(runs_of(scores)).rankings[which]


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_the_signed_rank_test_counts_all_signs(differences):
    kept = np.array([d for d in differences if d])
    ranks = stats.rankdata(np.abs(kept))
    sums = np.array([abs(ranks @ signs) for signs in product([-1, 1], repeat=len(kept))])
    expected = np.mean(sums >= abs(ranks @ np.sign(kept)))
    assert signed_rank_p(np.array(differences, float)) == pytest.approx(expected)


@given(st.integers(0, 10**6), st.integers(2, 3))
def test_friedmans_test_counts_all_orders(seed, n_miners):
    ranks = stats.rankdata(np.random.default_rng(seed).integers(3, size=(4, n_miners)), axis=1)
    sums = np.array([np.sum(np.sum(o, axis=0) ** 2) for o in product(*map(permutations, ranks))])
    assert friedman_p(ranks) == pytest.approx(np.mean(sums >= np.sum(ranks.sum(axis=0) ** 2)))


def test_many_cases_and_holms_correction():
    differences = np.random.default_rng(0).normal(0.1, 1, 400).round(1)
    assert signed_rank_p(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_a_clean_sweep_of_four_cases_is_too_little():
    ranking = ranking_of({"a": [0.9, 0.8, 1, 0.99], "b": [0.1, 0.2, 0.3, 0.4]})
    assert (ranking.friedman_p, ranking.pairs["a"]["b"]) == (0.125, 0.125)
    assert ranking.verdict.startswith("There are too few cases to tell: 4, where 2 miners need")
    assert "at least 6. a leads b by 0.67" in ranking.verdict
    assert ranking.table["high"].tolist()[0] == 1


def test_the_verdict_names_the_winner_and_the_ties():
    low = np.linspace(0.1, 0.5, 12)
    assert ranking_of({"a": low + 0.1, "b": low}).verdict.startswith("a wins")
    verdict = ranking_of({"a": low + 0.1, "b": low + 0.1, "c": low}).verdict
    assert "do not put a above b. a does beat c. a and b tie in every case." in verdict


def test_tuning_over_copies_of_one_miner_wins_only_by_chance():
    rng, n_found = np.random.default_rng(0), 0
    for _ in range(60):
        noise = rng.random((13, 18))
        ranking = ranking_of({"a": noise[0]} | {("b", k): noise[k] for k in range(1, 13)}, "tuned")
        n_found += ranking.pairs.min(axis=None) < 0.05
    assert n_found <= 3


def test_a_better_grid_point_is_found():
    noise = np.random.default_rng(0).random((3, 18)) / 10
    ranking = ranking_of({"a": noise[0], ("b", 1): noise[1], ("b", 2): noise[2] + 0.1}, "tuned")
    assert ranking.verdict.startswith("b, tuned wins")


GRID = """
plugins = ["unruly.py"]
seeds = [0, 1, 2]
evaluators = [{ name = "recovery" }]
miners = [{ name = "salted" }, { name = "salted", params = { salt = 1 } }]
[[datasets]]
source = "planted"
params = { n_genes = 200, n_conditions = 40, n_biclusters = 2 }
grid = { noise = [0.0, 0.2] }
"""


def test_each_point_of_a_grid_draws_its_own_data(lab):
    Path("e.toml").write_text(GRID)
    runs = bq.run_experiment("e.toml", "out")
    assert runs.groupby("params")["recovery.ce"].nunique().min() >= 5
    assert len(bq.compare(runs).rankings["untuned"].scores) == runs["draw"].nunique() == 6
    sizes = {"n_genes": 200, "n_conditions": 40, "n_biclusters": 2}
    data = bq.source("planted", noise=0, **sizes).load(bq.Run(int(runs["draw"][0])))
    assert bq.load(f"out/{runs['result'][0]}").provenance["input"]["hash"] == data.digest
    # In format 1, the points of a grid shared their truth and background.
    assert len(bq.compare(runs.drop(columns=["draw", "case"])).rankings["untuned"].scores) == 3


def test_a_first_source_keeps_its_seeds_and_others_do_not_share_them(workdir):
    entries = ["", ", transform = 'none'", ", params = { noise = 0.3 }"]
    listed = ", ".join(f"{{ source = 'planted'{more} }}" for more in entries)
    Path("e.toml").write_text(f"datasets = [{listed}]\nminers = [{{ name = 'random' }}]")
    plan = make_plan(read_experiment(workdir / "e.toml"))
    assert [dataset.draw(5) == 5 for dataset in plan.datasets] == [True, True, False]


def test_datasets_for_tuning_choose_once_and_are_not_reported():
    runs = runs_of({("g", 1): [1, 1, 0, 0, 0], ("g", 2): [0, 0, 1, 1, 1], "plain": [0.5] * 5})
    runs["split"] = np.where(runs["seed"] < 2, "tuning", "reporting")
    comparison = bq.compare(runs.assign(dataset=runs["split"]))
    assert comparison.chosen["chosen"].tolist() == ["g(k=1)"] * 3
    assert comparison.rankings["tuned"].table["mean"].to_dict() == {"plain": 0.5, "g, tuned": 0}


def test_several_measures_count_where_each_applies():
    runs = runs_of({"a": [1, 1, np.nan], "b": [0, 0, np.nan]}).assign(status="ok")
    runs["e.error"] = [np.nan, 5, 5, np.nan, 1, 1]
    runs.attrs["better"]["e.error"] = "lower"
    scores = bq.compare(runs, ["e.score", "e.error"]).rankings["untuned"].scores
    assert scores[["a", "b"]].to_numpy().tolist() == [[1, 2], [1.5, 1.5], [2, 1]]


def test_plots_leave_out_the_data_that_the_ranking_does():
    from matplotlib.figure import Figure

    runs = runs_of({("g", 1): [0.6, 0.8, np.nan], ("g", 2): [0.2, 0.4, np.nan]})
    runs.loc[2, "status"] = "ok"  # The other miner failed on these data, which have no truth.
    comparison = bq.compare(runs)
    assert len(comparison.rankings["tuned"].scores) == 2
    points = [
        line.get_ydata()[0] for line in bq.plot.cost(comparison, ax=Figure().subplots()).lines
    ]
    curve = bq.plot.curve(comparison, "k", Figure().subplots()).lines[0].get_ydata()
    assert points == list(curve) == pytest.approx([0.7, 0.3])


def test_a_timeout_costs_its_limit_and_a_crash_has_no_mean():
    runs = runs_of({"quick": [1, 1], "slow": [1, 1], "crashes": [1, 1]})
    runs["seconds"] = [0.01, 0.01, 6.02, 6.02, 0.001, np.nan]
    runs["status"] = np.repeat(["ok", "timeout", "error"], 2)
    runs["result"] = np.repeat(["runs/a", "", ""], 2)
    means = bq.compare(runs, "seconds").rankings["untuned"].table["mean"]
    pd.testing.assert_series_equal(
        means, pd.Series({"quick": 0.01, "slow": 6.02, "crashes": np.nan}), check_names=False
    )


def test_miners_with_other_needs_are_judged_on_the_same_values():
    rng = np.random.default_rng(0)
    values = rng.normal(8, 2, (200, 1)) + rng.normal(size=(200, 20))
    values[rng.random(values.shape) < 0.3], values[-1] = np.nan, 5
    data, scores = dataset(values), []
    for needs in (bq.Needs.NOTHING, bq.Needs.CENTRED, bq.Needs.COMPLETE):
        result = bq.mine(data, miner_of(lambda *_: [block(range(30), range(9))], needs=needs))
        scores.append(bq.evaluate(result, data, "coherence").summary)
    assert scores[0] == pytest.approx(scores[1]) == scores[2]
    constant = bq.mine(data, miner_of(lambda *_: [block([*range(30), 199], range(9))]))
    assert bq.evaluate(constant, data, "coherence").summary["variance"] == scores[0]["variance"]


def test_large_copies_of_one_module_lose_to_distinct_modules():
    sets = {f"s{n}": [f"g{20 * n + i}" for i in range(20)] for n in range(100)}
    sets |= {f"part {n}": sets["s0"][: 5 + n] for n in range(15)}
    data, rng = dataset(np.eye(2000, 3), gene_sets=sets), np.random.default_rng(0)
    copies = [block({*range(20), *rng.choice(2000, 60).tolist()}, [0]) for _ in range(100)]
    distinct = [block(range(20 * n, 20 * n + 15), [0]) for n in range(10)]
    few, many = (judged(data, found, "enrichment").summary for found in (distinct, copies))
    assert next(iter(bq.evaluator("enrichment").measures)) == "distinct_enrichment"
    assert few["distinct_enrichment"] == pytest.approx(1 + 9 * 30 / 35)
    assert 0.3 < many["distinct_enrichment"] < 0.5
    assert judged(data, distinct, "overview").summary["gene_redundancy"] == 0
    assert judged(data, copies[:1] * 5, "overview").summary["gene_redundancy"] == 1


def test_tables_and_figures_for_a_paper(cli):
    miners = [{"name": "random", "alias": "50% a_b|c"}, {"name": "bimax"}]
    bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "out")
    cli("export out -o a.tex")
    cli("export out -o a.md --table scores --measure recovery.ce --measure seconds")
    cli("export out -o a.pdf --figure ranks")
    assert r"50\% a\_b\textbar{}c & 2 & " in Path("a.tex").read_text()
    lines = Path("a.md").read_text().splitlines()
    assert (len(lines), r"50% a_b\|c" in lines[0]) == (2 + 6 * 2, True)
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert "is taken" in cli("export out -o a.tex", 2).stderr
    assert "Did you mean 'ranks'" in cli("export out -o b.pdf --figure rank", 2).stderr


def test_a_few_large_losses_do_not_make_the_usual_loser_the_winner():
    steady = np.linspace(0.5, 0.6, 30)
    flaky = np.append(steady[:28] + 0.01, [0, 0])
    ranking = ranking_of({"steady": steady, "flaky": flaky})
    pair = ranking.differences.iloc[0]
    assert (pair["better"], pair["wins"], pair["losses"]) == ("flaky", 28, 2)
    assert "ahead in 28 of 30 cases, but its mean" in ranking.verdict


def test_a_failure_loses_even_to_the_worst_score():
    ranking = ranking_of({"a": [0.0] * 8, "crash": [np.nan] * 8})
    assert ranking.differences.loc[0, ["better", "wins", "ties"]].tolist() == ["a", 8, 0]


def test_a_random_miner_makes_no_evidence_of_two_others_seeds():
    runs = runs_of({"a": [0.9] * 9, "b": [0.8] * 9, "random": np.linspace(0, 0.1, 9)})
    runs = runs.assign(data_hash="one", case="one")
    pairs = bq.compare(runs).rankings["untuned"].pairs
    assert pairs["a"]["b"] == 1
    assert pairs["a"]["random"] < 0.05


def test_a_source_draws_other_data_for_tuning(tmp_path):
    (file := tmp_path / "e.toml").write_text(
        'miners = [{name = "random"}]\nevaluators = [{name = "recovery"}]\n'
        'datasets = [{source = "planted", split = "tuning"}, {source = "planted"}]'
    )
    tuning, reporting = make_plan(read_experiment(file)).datasets
    assert tuning.draw(0) != reporting.draw(0) == 0
