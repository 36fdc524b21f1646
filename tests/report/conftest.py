import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biquarry as bq


@pytest.fixture(scope="module")
def browse():
    """Opens a file, and fails on any error, dialog or request."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        @contextmanager
        def opened(path, width=1200, view=""):
            page, events = browser.new_page(viewport={"width": width, "height": 800}), []
            for kind in ("console", "pageerror", "dialog"):
                page.on(kind, events.append)
            page.on("request", lambda request: events.append(request.url))
            page.context.grant_permissions(["clipboard-read", "clipboard-write"])
            page.goto((url := Path(path).absolute().as_uri()) + view)
            yield page
            assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            asked = {str(event).partition("#")[0] for event in events}
            assert {each for each in asked if not each.startswith(("data:", "blob:"))} == {url}
            page.close()

        yield opened
        browser.close()


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The page of 120 patterns. The first has 60 up and 20 down genes, and is on in the tumours."""
    genes, samples = (
        pd.Index([f"{letter}{n}" for n in range(count)])
        for letter, count in [("g", 400), ("s", 90)]
    )
    values = np.random.default_rng(0).normal(0, 0.3, (400, 90))
    signs = np.repeat([1, -1], [60, 20])
    values[:80, :30] += 3 * signs[:, None]
    values[100:110, 80:] -= 3
    values[399] = 0
    sheet = pd.DataFrame(
        {"tissue": ["tumour"] * 30 + ["normal"] * 60, "age": np.arange(90) % 7 * 1.5}, samples
    )
    symbols = pd.DataFrame({"symbol": [f"SYM{n}" for n in range(400)]}, genes)
    sets = {f"term {n}": genes[n : n + 30] for n in range(25)} | {
        "losses": genes[60:80],
        "rest": genes[80:],
    }
    data = bq.Dataset(
        values,
        genes,
        samples,
        condition_info=sheet,
        gene_info=symbols,
        label="tissue",
        gene_sets=sets,
    )
    weights = {"sign": signs, "weight": np.linspace(2, 1, 80)}
    patterns = [
        bq.Pattern(genes[:80], samples[:30], gene_columns=weights),
        bq.Pattern([*genes[100:110], "g55"], samples[80:], gene_columns={"weight": [1] * 10 + [2]}),
        *(bq.Pattern(genes[n : n + 3], samples[40:44]) for n in range(200, 318)),
    ]
    result, folder = bq.Result.from_patterns(patterns, data), tmp_path_factory.mktemp("study")
    result.save(folder)
    evaluations = [bq.evaluate(result, data, name) for name in ("enrichment", "traits")]
    return bq.write_report(folder, data, evaluations=evaluations)
