"""Seconds of every miner, discretizer, evaluator and analysis, and of the report, by shape.

The miners run in the harness, which ends them after a minute. BIQUARRY_MINERS may list some.
"""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import biquarry as bq
from biquarry.harness.planning.experiment import Experiment
from biquarry.plugin.registry import registry
from speed.timing import median_seconds

# Genes, conditions and the share missing.
SHAPES = {
    "2,000 x 50": (2_000, 50, 0),
    "half missing": (2_000, 50, 0.5),
    "20,000 x 50": (20_000, 50, 0),
    "2,000 x 500": (2_000, 500, 0),
    "50,000 x 12": (50_000, 12, 0),
    "200 x 5,000": (200, 5_000, 0),
}
KINDS = {"e-ccc": "time-course", "genes-at-work": "case-only"}
PARAMS = {"enrichment": {"max_size": 5000}, "significance": {"max_size": 5000}}


def planted(shape, kind="plaid"):
    n_genes, n_conditions, missing = shape
    return {
        "pattern": kind,
        "n_genes": n_genes,
        "n_conditions": n_conditions,
        "missing": missing,
        "n_biclusters": 2,
        "bicluster_genes": n_genes // 20,
        "bicluster_conditions": max(n_conditions // 6, 2 + n_conditions // 12),
    }


def at_defaults(kind):
    return [name for name, found in registry().classes[kind].items() if found.has_defaults()]


def miner_rows():
    """`contrasts` needs a column of times, which `other_rows` adds."""
    every = [name for name in at_defaults("miner") if name != "contrasts"]
    for name in os.environ.get("BIQUARRY_MINERS", "").split() or every:
        sources = [planted(shape, KINDS.get(name, "plaid")) for shape in SHAPES.values()]
        experiment = {
            "datasets": [{"source": "planted", "params": params} for params in sources],
            "miners": [{"name": name}],
            "limits": {"seconds": 60},
        }
        with TemporaryDirectory() as folder:
            runs = bq.run_experiment(Experiment.parse(experiment, "benchmark"), folder)
        cells = runs["seconds"].where(runs["result"] != "", runs["status"])
        yield {"miner": f"`{name}`", **dict(zip(SHAPES, cells, strict=True))} | {
            "most MB": round(runs["peak_mb"].max())
        }


def report(result, data):
    with TemporaryDirectory() as scratch:
        result.save(Path(scratch, "result"))
        bq.write_report(Path(scratch, "result"), data)


def other_rows():
    """Evaluators and the report get 100 random patterns, so that mining again costs little."""
    seconds = {}
    for title, shape in SHAPES.items():
        data = replace(bq.source("planted", **planted(shape)).load(bq.Run()), ordered=True)
        result = bq.mine(data, "random")
        jobs = {name: partial(bq.discretize, data, name) for name in at_defaults("discretizer")}
        for name in at_defaults("evaluator"):
            judge = bq.evaluator(name, **PARAMS.get(name, {}))
            jobs[name] = partial(bq.evaluate, result, data, judge)
        del jobs["network"]  # generated data have none
        jobs |= {name: partial(bq.analyse, data, name) for name in at_defaults("analysis")}
        times = data.condition_info.assign(time=np.arange(shape[1]) % 4)
        jobs["contrasts"] = partial(bq.mine, replace(data, condition_info=times), "contrasts")
        jobs["report"] = partial(report, result, data)
        for name, job in jobs.items():
            if name not in seconds:
                job()  # loads its kernels
            seconds.setdefault(name, {})[title] = median_seconds(job, rounds=1)[0]
    return ({"job": f"`{name}`", **row} for name, row in seconds.items())


def rows():
    yield from miner_rows()
    if "BIQUARRY_MINERS" not in os.environ:
        yield from other_rows()
