"""Writing and opening a report."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import biquarry as bq
from speed.bench_cells import command, write_cells
from speed.bench_exhaustive import mine
from speed.timing import alone, median_seconds, public
from speed.workloads import GASCH


def rows():
    from playwright.sync_api import sync_playwright

    data = bq.read(public(GASCH))
    judge = bq.evaluator("enrichment", gene_sets=public("genesets/yeast_go_bp.gmt.gz"))
    modules = bq.mine(data, "et-bicluster")
    jobs = [
        (modules, [bq.evaluate(modules, data, judge)]),
        (mine(data, {"min_support": 113.6}), []),
    ]
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for result, judged in jobs:
            result.save(folder := Path(scratch, str(len(judged))))
            file = folder / "report.html"
            writing, opening = median_seconds(
                lambda folder=folder, judged=judged: bq.write_report(folder, evaluations=judged),
                lambda file=file: page.goto(file.as_uri()),
                rounds=3,
            )
            size = file.stat().st_size / 1e6
            yield {
                "patterns": len(result.patterns),
                "write, s": writing,
                "MB": size,
                "open, s": opening,
            }
        alone(write_cells, Path(scratch, "cells.h5ad"), 10)
        alone(command, scratch)
        file = Path(scratch, "out", "report.html")
        (opening,) = median_seconds(lambda: page.goto(file.as_uri()), rounds=3)
        yield {"cells": 100_000, "MB": file.stat().st_size / 1e6, "open, s": opening}
