"""The exhaustive search beside NumPy building only its tables, and the default search."""

from contextlib import suppress
from functools import partial

import numpy as np

import biquarry as bq
from speed.timing import alone, median_seconds, public, seconds
from speed.workloads import GASCH

EPSILON, MIN_CONDITIONS, MOST = 10, 14, 100_000


def exhaustive(data, min_genes, threads=2):
    bounds = {"epsilon": EPSILON, "min_conditions": MIN_CONDITIONS, "min_genes": min_genes}
    miner = bq.miner("seed-based", search="exhaustive", keep="all", **bounds)
    return bq.mine(data, miner, transform="none", threads=threads).patterns


def tables_with_numpy(values):
    """Each seed's distinct sets of agreeing conditions, with their numbers of genes."""
    bits = 2 ** np.arange(values.shape[1])
    for anchor in range(values.shape[1]):
        shifted = (values - values[:, [anchor]]).astype(np.float32)
        for seed in shifted:
            agrees = np.abs(shifted - seed) <= EPSILON
            np.unique(agrees[agrees.sum(axis=1) >= MIN_CONDITIONS] @ bits, return_counts=True)


def ce(data):
    return bq.evaluate(bq.mine(data, "seed-based"), data, "recovery").summary["ce"]


def planted(seed, **params):
    return bq.source("planted", pattern="shift", **params).load(bq.Run(seed))


def at_scale():
    data = planted(
        0, n_genes=20_000, n_conditions=1000, bicluster_genes=200, bicluster_conditions=150
    )
    result = bq.mine(data, "seed-based")
    return result.provenance["seconds"], bq.evaluate(result, data, "recovery").summary["ce"]


def refused():
    with suppress(bq.InputError):
        bq.mine(planted(0), bq.miner("seed-based", search="exhaustive", epsilon=0.5))
        raise AssertionError("not refused")


def rows():
    data = bq.read(public("yeast/tavazoie_cheng_church.tsv.gz"))
    min_genes = next(n for n in range(2, 500) if len(exhaustive(data, n)) <= MOST)
    jobs = (partial(exhaustive, data, min_genes, n) for n in (2, 1))
    two, one, theirs = median_seconds(*jobs, partial(tables_with_numpy, data.values), rounds=3)
    found = f"{len(exhaustive(data, min_genes)):,}"
    yield {
        "min_genes": min_genes,
        "biclusters": found,
        "NumPy s": theirs,
        "biquarry s": two,
        "ratio": theirs / two,
        "one thread": theirs / one,
    }
    for noise in (0.1, 0.25, 0.4):
        yield {
            "planted shifts, noise": noise,
            "ce": np.mean([ce(planted(s, noise=noise)) for s in range(10, 15)]),
        }
    data = bq.read(public(GASCH))
    result = bq.mine(data, "seed-based")
    judge = bq.evaluator("enrichment", gene_sets=public("genesets/yeast_go_bp.gmt.gz"))
    terms = int(bq.evaluate(result, data, judge).summary["terms_enriched"])
    yield {
        "gasch2000: patterns": len(result.patterns),
        "terms_enriched": terms,
        "seconds": result.provenance["seconds"],
    }
    (taken, score), peak = alone(at_scale)
    yield {"job": f"20,000 x 1,000 (ce {score:.2f})", "seconds": taken, "peak MB": round(peak)}
    taken, peak = alone(seconds, refused)
    yield {"job": "Refusing an explosion", "seconds": taken, "peak MB": round(peak)}
