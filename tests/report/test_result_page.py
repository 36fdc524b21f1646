"""What people ask of a result's page, in Chromium."""

import io
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import biquarry as bq
from helpers import labelled


def shown(page):
    return [
        *map(int, page.locator("#patterns tbody tr:visible td:first-child").all_text_contents())
    ]


def opened(page):
    return int(page.text_content("#detail-title").split()[1].rstrip(":"))


def texts(page, chart):
    return page.locator(f"#{chart} text").all_text_contents()


def copied(page, button):
    page.click(button)
    page.wait_for_selector(f"{button}.done")
    return page.evaluate("navigator.clipboard.readText()").split("\n")


def saved(page, name, kind):
    with page.expect_download() as download:
        page.click(f"[data-name={name}] [data-save={kind}]")
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def test_the_table_leads_with_what_matters_and_the_pattern_is_told_in_words(browse, study):
    with browse(study) as page:
        first, second = (
            page.locator(f"#patterns tbody tr:nth-child({n}) td").all_text_contents()
            for n in (1, 2)
        )
        assert first[:5] == ["0", "both", "80", "30", "SYM0, SYM1, SYM2, SYM3"]
        assert first[6] == "tissue = tumour"
        assert second[1] == "down"
        sentence = page.text_content("#sentence")
        assert "60 genes are up and 20 genes are down" in sentence
        assert "30 of the 90 conditions, where it is high" in sentence
        highest, lowest = page.locator("#extremes tbody").all_text_contents()
        assert (highest.count("tumour"), lowest.count("normal")) == (8, 8)
        assert "losses" in page.locator("#details > div", has_text="down genes").text_content()
        assert {"tumour (30)", "normal (60)"} <= {*texts(page, "activity")}
        page.select_option("#by", "age")
        assert "age" in texts(page, "activity")
        assert {"tissue", "age", "0: SYM0, SYM1"} <= {*texts(page, "activities")}
        assert all(page.locator("#scores .quiet").all_text_contents())
        for numbers in ([*range(2, 120), 1, 0], [0, 1, *range(2, 120)]):
            page.click("#patterns th:nth-child(3)")
            assert shown(page) == numbers


def test_a_gene_is_marked_by_its_symbol_with_its_patterns_and_its_values(browse, study):
    with browse(study) as page:
        assert "SYM70" not in texts(page, "heatmap")
        page.fill("#search", "sym70")
        assert page.locator("#heatmap .marked").all_text_contents() == ["SYM70"]
        assert page.locator("#members .marked td").all_text_contents()[:2] == ["g70", "SYM70"]
        assert page.locator("#gene-patterns td").all_text_contents()[1] == "down"
        assert page.locator("#gene-values circle").count() == 90
        page.fill("#search", "g55")
        assert shown(page) == [1, 0]  # it is the hub of pattern 1
        page.locator("#gene-patterns a").last.click()
        assert opened(page) == 0


def test_copy_and_save_take_the_hit(browse, study):
    with browse(study) as page:
        page.fill("#search", "SYM105")
        assert {*copied(page, "[data-genes=ids]")} == {"g55", *(f"g{n}" for n in range(100, 110))}
        assert copied(page, "[data-genes=symbols]")[0] == "SYM55"
        assert saved(page, "heatmap", "svg")[0] == "pattern_1.svg"
        page.fill("#search", "nothing like it")
        assert not page.is_visible("#detail")


def test_terms_conditions_and_classes_are_found_and_a_typing_error_is_told(browse, study):
    with browse(study) as page:
        for query in ("term 24", "tumour", "s85"):
            page.fill("#search", query)
            assert shown(page)[0] == int(query == "s85")
        page.fill("#search", "term 24")
        assert page.locator("#details .marked td").first.text_content() == "term 24"
        messages = {
            "SYM390": "but in no pattern",
            "SYM9x": "No gene in the data",
            "g1, g9x": "Not in the data: g9x",
        }
        for query, message in messages.items():
            page.fill("#search", query)
            assert message in page.text_content("#found")


def test_columns_are_named_and_a_cell_tells_its_value(browse, study):
    with browse(study, 390) as page:
        assert 10 < len({*texts(page, "heatmap")} & {f"s{n}" for n in range(90)}) < 90
        page.check("#whole")
        names = {f"s{n}" for n in range(90)} | {f"SYM{n}" for n in range(80)}
        assert names <= {*texts(page, "heatmap")}
        page.locator("#heatmap .cells-area").first.click(position={"x": 2, "y": 2})
        gene, _, tissue = page.text_content("#tip").split("\n")
        assert (gene.split(":")[0], tissue) == ("SYM0 g0", "tissue: tumour")
        assert float(gene.split(":")[1]) == pytest.approx(3, abs=1)


def test_a_pattern_survives_a_reload_a_link_and_going_back(browse, study):
    with browse(study, view="#pattern=7") as page:
        assert opened(page) == 7
        assert 0 <= page.locator("#detail-title").bounding_box()["y"] < 200
        page.click("#patterns tbody tr:nth-child(10)")
        page.reload()
        assert opened(page) == 9
        page.go_back()
        assert opened(page) == 7
        page.locator("#activities .cells-area").click(position={"x": 5, "y": 18})
        assert opened(page) == 1


def test_a_saved_figure_is_labelled_and_its_key_is_true(browse, study):
    with browse(study) as page:
        svg = ElementTree.fromstring(saved(page, "heatmap", "svg")[1])
        words = " ".join(svg.itertext())
        for label in ("Pattern 0", "SYM39", "s0", "tumour", "40 strongest of its 80 genes"):
            assert label in words
        assert "missing" not in words
        assert "error" not in words
        for name in ("heatmap", "parallel", "traits"):
            picture = imread(io.BytesIO(saved(page, name, "png")[1]))
            assert picture.shape[1] > 1200
            assert picture[..., :3].std() > 0.1
        fills = "paths => paths.map(path => path.getAttribute('fill'))"
        own, every = (
            page.locator(f"#{n} .strip").evaluate_all(fills) for n in ("heatmap", "activities")
        )
        assert own == ["#D55E00", "#0072B2"] == every[1::-1]  # tumour is the second class in both
        assert not {*own} & {*page.locator("#activity circle").evaluate_all(fills)}


def test_the_keyboard_reaches_everything(browse, study):
    with browse(study) as page:
        page.focus("#search")
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
            page.keyboard.press(key)
        assert opened(page) == 1
        for key in ("Enter", "Tab", "Enter"):
            page.keyboard.press(key)
        page.wait_for_selector("[data-genes=ids].done")
        assert page.locator("#patterns [tabindex='0']").count() == 2


def test_a_phone_paper_and_a_new_width(browse, study):
    with browse(study, 1200) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_selector("#heatmap svg[width^='3']")
        term = page.locator("#patterns td[data-name='best term']").first.bounding_box()
        assert term["x"] + term["width"] <= 390
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.set_viewport_size({"width": 800, "height": 800})
        page.emulate_media(media="print")
        last, frame = (page.locator(s).last.bounding_box() for s in ("#patterns tr", "#table"))
        assert last["y"] < frame["y"] + frame["height"]


def test_a_class_is_matched_whole_and_a_time_course_keeps_its_order(browse, tmp_path):
    data = labelled(
        np.random.default_rng(0).normal(size=(6, 6)), ["untreated", "treated", "9 h"] * 2
    )
    data = replace(data.take(columns=[0, 3, 1, 4, 2, 5]), ordered=True)
    found = [
        bq.Pattern(["g0", "g1"], own, gene_columns={"sign": [-1, 1]})
        for own in (["c0", "c3"], ["c1", "c4"], data.conditions)
    ]
    bq.Result.from_patterns(found, data).save(tmp_path)
    with browse(bq.write_report(tmp_path, data)) as page:
        assert [name for name in texts(page, "activities") if name in data.conditions] == [
            *data.conditions
        ]
        assert "g0↓" in page.text_content("#detail-title")
        page.fill("#search", "treated")
        assert shown(page) == [1]
