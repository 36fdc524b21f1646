"""The reports in a real browser."""

import re
import shutil
from contextlib import contextmanager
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


@pytest.fixture(scope="module")
def browse():
    """Opens a file, and fails on any error, dialog or request."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        @contextmanager
        def opened(path, width=1200):
            page, events = browser.new_page(viewport={"width": width, "height": 800}), []
            for kind in ("console", "pageerror", "dialog"):
                page.on(kind, events.append)
            page.on("request", lambda request: events.append(request.url))
            page.goto(url := Path(path).absolute().as_uri())
            yield page
            assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert [event for event in events if not str(event).startswith("data:")] == [url]
            page.close()

        yield opened
        browser.close()


def column(page, table, number):
    return page.locator(f"#{table} tbody tr:visible td:nth-child({number})").all_text_contents()


@pytest.mark.parametrize("width", [1200, 380])
def test_a_results_page_sorts_searches_and_opens(browse, cli, width):
    cli("mine expression.tsv -m rap --samples samples.tsv --gene-sets sets.gmt -o out")
    patterns = bq.load("out").patterns
    with browse("out/report.html", width) as page:
        for sizes in (sorted(patterns.n_conditions), sorted(patterns.n_conditions, reverse=True)):
            page.click("#patterns th:nth-child(3)")
            assert column(page, "patterns", 3) == [*map(str, sizes)]
        page.fill("#search", (gene := patterns[-1].genes[0]).upper())
        holders = [number for number, pattern in enumerate(patterns) if gene in pattern.genes]
        assert sorted(map(int, column(page, "patterns", 1))) == holders
        page.locator("#patterns tbody tr:visible").last.click()
        opened = patterns[int(column(page, "patterns", 1)[-1])]
        assert page.input_value("#gene-list").split("\n") == opened.genes
        assert {*opened.genes, "case"} <= {*page.locator("#picture text").all_text_contents()}
        page.fill("#search", "planted_")
        page.locator("#patterns tbody tr:visible").first.click()
        assert column(page, "details", 1)[0].startswith("planted_")
        assert "Pandey" in page.text_content("#methods")
        with page.expect_download() as saved:
            page.click("#save-pattern")
        assert Path(saved.value.path()).read_text("utf-8").startswith("<svg")


def test_the_heatmap_has_the_datas_cells(browse, tmp_path):
    data = dataset([[2, 0, -2], [2, np.nan, 2]])
    found = [bq.Pattern(data.genes, ["c0", "c1"], errors=[("g0", "c1")])]
    bq.Result.from_patterns(found, data).save(tmp_path)
    with browse(bq.write_report(tmp_path, data)) as page:
        paths = page.locator(".heatmap path").all()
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
        assert page.input_value("#gene-list").split("\n") == ODD
        assert column(page, "details", 1) == column(page, "patterns", 5) == ODD
        assert {*ODD[1:]} <= {*page.locator("#picture text").all_text_contents()}
    runs = runs_of({name: [0.1 * n, np.nan, 0.5] for n, name in enumerate(ODD)})
    (tmp_path / "e.html").write_text(experiment_page(bq.compare(runs), ODD[0]), "utf-8")
    with browse(tmp_path / "e.html") as page:
        assert sorted(column(page, "untuned", 1)) == sorted(ODD)
    assert not caplog.records


@pytest.mark.parametrize("width", [1200, 380])
def test_an_experiments_page_sorts_searches_and_names_failures(browse, tmp_path, width):
    scores = {"plain": [0.5, np.nan, 0.7], ("grid", 1): [0.1, 0.2, 0.3], ("grid", 2): [1, 0.9, 0.8]}
    (tmp_path / "e.html").write_text(experiment_page(bq.compare(runs_of(scores)), "e"), "utf-8")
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
