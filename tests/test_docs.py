"""The manual's examples run, page by page, in a folder with small input files."""

import re
import runpy
from pathlib import Path

import pytest

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r'^```(python|sh|toml|tsv)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


def text_of(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=lambda p: p.name
)
def test_examples_run(page, cli):
    names = {}
    for language, file, code in EXAMPLE.findall(text_of(page)):
        if file:
            Path(file).write_text(code, "utf-8")
        elif language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                assert line.startswith("biquarry ")
                cli(line.removeprefix("biquarry "))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^:)#]+)[)#]", text_of(page)):
        assert (page.parent / target).exists()


def test_the_reference_is_current():
    sections = runpy.run_path(ROOT / "docs" / "make_reference.py")["sections"]
    assert text_of(ROOT / "docs" / "reference.md") == "\n\n".join(sections()) + "\n"
