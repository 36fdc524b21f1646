"""Enrichment beside SciPy and gseapy, and the evaluators on many patterns.

BIQUARRY_GSEAPY names a Python that has gseapy, in an environment of its own.
"""

import json
import os
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse, stats

import biquarry as bq
from speed.timing import alone, in_turns, median_seconds, public, seconds
from speed.workloads import GASCH

GO = "genesets/yeast_go_bp.gmt.gz"
GSEAPY = """
import json, sys, time, gseapy
lists, sets, universe = json.load(open(sys.argv[1]))
started = time.perf_counter()
tests = (gseapy.enrich(genes, sets, background=universe, no_plot=True) for genes in lists)
best = [test.results["P-value"].min() for test in tests]
print(json.dumps([time.perf_counter() - started, best]))
"""


def with_scipy(lists, sets, universe):
    """Each list's best p. The tail is computed once for each distinct triple of sizes."""
    place = {gene: i for i, gene in enumerate(universe)}

    def matrix(groups):
        members = [place[gene] for group in groups for gene in group]
        offsets = np.cumsum([0, *map(len, groups)])
        return sparse.csr_array(
            (np.ones(len(members), int), members, offsets), (len(groups), len(place))
        )

    drawn, annotated = matrix(lists), matrix(sets.values())
    hits, base = (drawn @ annotated.T).toarray(), len(place) + 1
    keys = (hits * base + annotated.sum(axis=1)) * base + drawn.sum(axis=1)[:, None]
    distinct, back = np.unique(keys, return_inverse=True)
    p = stats.hypergeom.sf(
        distinct // base**2 - 1, len(place), distinct // base % base, distinct % base
    )
    return p[back].min(axis=1)


def gseapy_seconds(job, ours):
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, "job.json")).write_text(json.dumps(job))
        line = [os.environ["BIQUARRY_GSEAPY"], "-c", GSEAPY, path]
        taken, best = json.loads(subprocess.run(line, check=True, capture_output=True).stdout)
    np.testing.assert_allclose(best, ours, rtol=1e-6)
    return taken


def enrichment_rows():
    data, rng = bq.read(public(GASCH)), np.random.default_rng(0)
    genes = set(data.genes)
    sets = {
        name: sorted(genes.intersection(s)) for name, s in bq.read_gene_sets(public(GO)).items()
    }
    universe = sorted(set().union(*sets.values()))
    sets = {name: members for name, members in sets.items() if 5 <= len(members) <= 500}
    lists = [
        rng.choice(universe, size, replace=False).tolist() for size in rng.integers(10, 200, 500)
    ]
    patterns = bq.PatternSet.of([bq.Pattern(g, []) for g in lists], data.genes, data.conditions)
    result = replace(bq.mine(data, "random"), patterns=patterns)
    ours = partial(bq.evaluate, result, data, bq.evaluator("enrichment", gene_sets=public(GO)))
    best = ours().per_pattern["p"]
    np.testing.assert_allclose(with_scipy(lists, sets, universe), best, rtol=1e-6)
    peers = {
        "SciPy, distinct triples": partial(seconds, partial(with_scipy, lists, sets, universe))
    }
    if "BIQUARRY_GSEAPY" in os.environ:
        peers["gseapy"] = partial(gseapy_seconds, [lists, sets, universe], best)
    for name, peer in peers.items():
        own = (partial(seconds, partial(ours, threads=n)) for n in (2, 1))
        two, one, theirs = in_turns(*own, peer, rounds=1 if name == "gseapy" else 5)
        yield {
            f"enrichment, 500 lists x {len(sets):,} sets": name,
            "peer s": theirs,
            "biquarry s": two,
            "ratio": theirs / two,
            "one thread": theirs / one,
        }


def on_many_patterns(name, n_patterns, n_genes, n_conditions):
    data = bq.read(public(GASCH))
    data = replace(data, truth=bq.mine(data, "random", seed=1).patterns)
    miner = bq.miner("random", n_patterns=n_patterns, n_genes=n_genes, n_conditions=n_conditions)
    result = bq.mine(data, miner)
    bq.evaluate(replace(result, patterns=result.patterns[:1]), data, name)
    return median_seconds(lambda: bq.evaluate(result, data, name), rounds=1)[0]


def rows():
    yield from enrichment_rows()
    for name in ("recovery", "coherence"):
        for sizes in ((10_000, 50, 15), (10_000, 100, 50), (10_000, 200, 100), (100_000, 50, 15)):
            taken, peak = alone(on_many_patterns, name, *sizes)
            shape = "{:,} of {} x {}".format(*sizes)
            yield {
                "evaluator": name,
                "patterns on gasch2000": shape,
                "seconds": taken,
                "peak MB": round(peak),
            }
