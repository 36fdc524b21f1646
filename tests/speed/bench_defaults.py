"""Every miner at its defaults, on gasch2000 and on 20,000 x 1,000.

BIQUARRY_MINERS may list the miners to time, with spaces between them.
"""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

import biquarry as bq
from biquarry.plugin.registry import registry
from speed.timing import alone, public, seconds
from speed.workloads import GASCH

KINDS = {"e-ccc": "time-course", "genes-at-work": "case-only", "order-preserving": "order"}


def at_scale(name):
    sizes = {"n_biclusters": 10, "bicluster_genes": 200, "bicluster_conditions": 60}
    kind = KINDS.get(name, "plaid")
    data = bq.source("planted", pattern=kind, n_genes=20_000, n_conditions=1000, **sizes).load(
        bq.Run()
    )
    data = replace(data, condition_info=data.condition_info.assign(time=np.arange(1000) // 200))
    result = bq.mine(data, name)
    return result.provenance["seconds"], bq.evaluate(result, data, "recovery").summary["ce"]


def rows():
    """gasch2000 keeps its order, and gets its halves as classes and its quarters as times."""
    data = bq.read(public(GASCH), order_by="file")
    halves = pd.DataFrame(
        {"half": np.arange(173) < 87, "time": np.arange(173) // 44}, data.conditions
    )
    data = replace(data, condition_info=halves, label="half")
    judge = bq.evaluator("enrichment", gene_sets=public("genesets/yeast_go_bp.gmt.gz"))
    every = [name for name, miner in registry().classes["miner"].items() if miner.has_defaults()]
    for name in os.environ.get("BIQUARRY_MINERS", "").split() or every:
        bq.mine(data.take(slice(300)), name)
        results = []
        taken = seconds(lambda name=name, results=results: results.append(bq.mine(data, name)))
        scores = bq.evaluate(results[0], data, judge).summary
        (large, ce), peak = alone(at_scale, name)
        yield {
            "miner": f"`{name}`",
            "gasch2000, s": taken,
            "patterns": len(results[0].patterns),
            "terms": int(scores["terms_enriched"]),
            "enriched": scores["fraction_enriched"],
            "20,000 x 1,000, s": large,
            "peak MB": round(peak),
            "ce": ce,
        }
