"""The miners at their defaults on the built-in suites: mean ce.

Miners that reach 0.5 on no kind of pattern run only on the first suite. BIQUARRY_SEEDS may list
other seeds than 7, and BIQUARRY_MINERS other miners than all.
"""

import os
from tempfile import TemporaryDirectory

import pandas as pd

import biquarry as bq
from biquarry.harness import SUITES


def scores(name, miners):
    seeds = [*map(int, os.environ.get("BIQUARRY_SEEDS", "7").split())]
    with TemporaryDirectory() as folder:
        runs = bq.run_experiment(bq.suite(name, miners, seeds), folder, jobs=bq.Run().threads)
    return bq.compare(runs).runs.assign(suite=name)


def printed(table):
    table = table.assign(mean=table.pop("mean")).sort_values("mean", ascending=False)
    return (
        {"miner": f"`{miner}`"} | row.map("{:.2f}".format).to_dict()
        for miner, row in table.iterrows()
    )


def rows():
    first = scores("patterns", os.environ.get("BIQUARRY_MINERS", "").split())
    kinds = first["dataset"].str.extract("=(.*)\\)")[0]
    table = first.groupby(["miner", kinds])["score"].mean().unstack()[kinds.unique()]
    yield from printed(table.assign(mean=table.mean(axis=1)))
    able = [*table.index[table.drop(columns=["time-course", "case-only"]).max(axis=1) >= 0.5]]
    runs = pd.concat([first, *(scores(name, able) for name in SUITES if name != "patterns")])
    runs = runs[runs["miner"].isin(able)]
    table = runs.groupby(["miner", "suite"])["score"].mean().unstack()
    yield from printed(table.assign(mean=runs.groupby("miner")["score"].mean()))
