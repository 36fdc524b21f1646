"""The reports in a real browser."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biquarry as bq
from biquarry.report.experiment_page import experiment_page
from biquarry.report.result_page import result_page
from helpers import dataset, miner_of, runs_of

ODD = ["</script><script>alert(1)</script>", "a$b$", '"; x', r"$\bad{$", "&amp; {{ 1 }}", "基因"]


def column(page, table, number):
    return page.locator(f"#{table} tbody tr:visible td:nth-child({number})").all_text_contents()


def test_the_methods_are_a_paragraph_with_what_was_chosen(browse, cli, workdir):
    cli("mine expression.tsv -m fmaca -p max_k=5 --samples samples.tsv --gene-sets sets.gmt -o out")
    result = bq.load("out")
    with browse("out/report.html") as page:
        methods = page.text_content("#methods")
        assert f"k = {result.provenance['params']['k']}" in methods.partition("From the data")[2]
        for part in ("Wu, Chan and Wong", "but for max_k = 5", "sets.gmt", np.__version__):
            assert part in methods
        assert not {*methods} & {*'{}[]"'}
        clusters = [genes.split(", ") for genes in column(page, "own-1", 4)]
        assert sorted(np.concatenate(clusters)) == sorted(result.tables["clusters"]["gene"])
        rules = page.locator("#own-2 td:first-child").all_text_contents()
        assert len(rules) == len(result.tables["rules"])
        assert all(re.fullmatch(r"(\w+ (high|middle|low)( and )?)+", rule) for rule in rules)


def test_an_analysis_has_a_page(browse, cli):
    cli("analyse differential expression.tsv --samples samples.tsv -o out")
    best = pd.read_csv("out/genes.tsv", sep="\t").iloc[0, 0]
    with browse("out/report.html", 390) as page:
        page.fill("[data-table=table-genes]", best)
        assert column(page, "table-genes", 1) == [best]
        assert page.locator("img").count() == 2


def test_a_run_opens_from_its_experiment(browse, tmp_path):
    runs = bq.run_experiment(bq.suite("overlap", ["random"], seeds=[0]), tmp_path)
    first = bq.load(tmp_path / runs["result"][1]).patterns[0]
    for folder in (tmp_path / runs["result"][1], tmp_path):
        bq.write_report(folder)
    with browse(tmp_path / "report.html") as page:
        assert "clustering error" in page.text_content("body")
        page.click("#runs tbody tr:nth-child(2)")
        page.reload()
        assert first.genes[0] in page.text_content("#run")
        assert page.get_attribute("#run a", "href") == f"{runs['result'][1]}/report.html"


def test_many_cells_give_a_small_page_that_draws_a_rare_pattern(browse, tmp_path):
    data = dataset(np.random.default_rng(0).normal(size=(300, 20_000)))
    found = [bq.Pattern(data.genes, data.conditions[n : n + 9]) for n in (7, 7007)]
    bq.Result.from_patterns(found, data).save(tmp_path)
    path = bq.write_report(tmp_path, data)
    assert path.stat().st_size < 1e6
    with browse(path, view="#pattern=1&whole=1") as page:
        assert {*found[1].conditions} <= {*page.locator("#heatmap text").all_text_contents()}
        assert "of the 20,000 conditions are drawn" in page.text_content("#heatmap")


def test_the_heatmap_has_the_datas_cells(browse, tmp_path):
    data = dataset([[2, 0, -2], [2, np.nan, 2]])
    found = [bq.Pattern(data.genes, ["c0", "c1"], errors=[("g0", "c1")])]
    bq.Result.from_patterns(found, data).save(tmp_path)
    with browse(bq.write_report(tmp_path, data)) as page:
        paths = page.locator("#heatmap :is(.cells, .errors)").all()
        cells = {p.get_attribute("fill"): p.get_attribute("d").count("M") for p in paths}
    assert cells == {"#67001f": 3, "#053061": 1, "#f7f6f6": 1, "#777777": 1, None: 1}


def test_ids_and_terms_show_as_typed(browse, tmp_path, caplog):
    ids = pd.Index(ODD)
    info = pd.DataFrame({"label": ODD}, ids)
    data = bq.Dataset(np.eye(6), ids, ids, condition_info=info, label="label")
    data = replace(data, gene_sets={ODD[0]: ODD[:3], ODD[1]: ODD[3:]})
    found = [bq.Pattern(ODD, ODD, {ODD[0]: np.inf}, {ODD[1]: name}) for name in ODD]
    result = bq.Result.from_patterns(found, data)
    result.save(tmp_path)
    terms = pd.DataFrame({"pattern": 0, "term": ODD, "description": ODD, "hits": 1, "set_size": 1})
    evaluation = bq.evaluate(result, data, bq.evaluator("enrichment", min_size=1))
    tables = {**evaluation.tables, "terms": terms.assign(p_adjusted=0.01)}
    evaluation = replace(evaluation, summary={ODD[0]: 1}, tables=tables)
    with browse(bq.write_report(tmp_path, data, evaluations=[evaluation])) as page:
        assert {*ODD} <= {*column(page, "members", 1)}
        assert column(page, "details", 1) == column(page, "patterns", 7) == ODD
        assert {*ODD[1:]} <= {*page.locator("#heatmap text").all_text_contents()}
        page.fill("#search", ODD[0])
        assert page.text_content("#gene-title") == ODD[0]
    runs = runs_of({name: [0.1 * n, np.nan, 0.5] for n, name in enumerate(ODD)})
    (tmp_path / "e.html").write_text(experiment_page(bq.compare(runs), Path("<b>")), "utf-8")
    with browse(tmp_path / "e.html") as page:
        assert sorted(column(page, "untuned", 1)) == sorted(ODD)
    assert not caplog.records


@pytest.mark.parametrize("width", [1200, 380])
def test_an_experiments_page_sorts_searches_and_names_failures(browse, tmp_path, width):
    scores = {"plain": [0.5, np.nan, 0.7], ("grid", 1): [0.1, 0.2, 0.3], ("grid", 2): [1, 0.9, 0.8]}
    (tmp_path / "e.html").write_text(
        experiment_page(bq.compare(runs_of(scores)), tmp_path), "utf-8"
    )
    with browse(tmp_path / "e.html", width) as page:
        assert column(page, "tuned", 1) == ["grid, tuned", "plain"]
        assert column(page, "troubles", 4) == ["It broke."]
        page.fill("#search", "k=2")
        page.click("#runs th:last-child")
        assert column(page, "runs", 8) == ["0.8", "0.9", "1"]
        titles = {image.get_attribute("alt") for image in page.locator("img").all()}
        assert titles >= {"Scores", "Over k", "Each dataset", "Quality and memory"}


def test_an_empty_result_says_why(browse, cli):
    cli("mine expression.tsv -m rap -p min_support=5000 -o out")
    with browse("out/report.html") as page:
        assert bq.load("out").provenance["notes"][-1] in page.text_content("#empty")


def test_many_patterns_are_cut_and_it_says_so(planted, tmp_path):
    bq.mine(planted, bq.miner("random", n_patterns=600, n_genes=3)).save(tmp_path)
    assert "shows the first 500" in bq.write_report(tmp_path).read_text("utf-8")


def test_report_takes_in_evaluations_and_spares_an_edited_page(cli, workdir):
    cli("mine expression.tsv -m rap --gene-sets sets.gmt -o out")
    cli("evaluate out -e coherence")
    Path("expression.tsv").rename("moved.tsv")
    assert "--data" in cli("report out", 2).stderr
    cli("report out --data moved.tsv")
    page = Path("out/report.html").read_text("utf-8")
    assert re.findall("Evaluation: (\\w+)", page) == ["enrichment", "coherence"]
    assert str(workdir) not in page
    Path("out/report.html").write_text("mine")
    assert "will not be replaced" in cli("report out --data moved.tsv", 2).stderr


def test_a_faulty_figure_costs_only_itself(planted, caplog):
    figures = [bq.Figure("bad", "Bad", lambda ax: 1 / 0), bq.Figure("good", "Good", lambda ax: 0)]
    miner = miner_of(lambda data, run: [], figures=lambda *_: figures)
    assert 'alt="Good"' in result_page(bq.mine(planted, miner), planted, [])
    assert "ZeroDivisionError" in caplog.text
