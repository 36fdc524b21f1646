"""Pairwise mutual information beside NumPy and fast-select, and FMACA as a whole.

BIQUARRY_FAST_SELECT names a Python that has fast-select, in an environment of its own.
"""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import xlogy

import biquarry as bq
from biquarry_plugins.fmaca.interdependence import STEPS, Interdependence
from speed.timing import alone, in_turns, median_seconds, public, seconds
from speed.workloads import GASCH

FAST_SELECT = """
import sys, time, numpy as np
from fast_select.mutual_information import calculate_mi_matrices
codes = np.load(sys.argv[1]).T.astype(np.int32, order="C")
calculate_mi_matrices(codes[:, :9].copy(), codes[:, 0].copy(), backend="cpu")
started = time.perf_counter()
calculate_mi_matrices(codes, codes[:, 0].copy(), backend="cpu")
print(time.perf_counter() - started)
"""


def with_numpy(codes):
    """R of all pairs, by products of one-hot float32 matrices, above the diagonal only."""
    n_genes, n = codes.shape
    hot = [(codes == level).astype(np.float32) for level in range(3)]
    terms = -xlogy(np.arange(n + 1) / n, np.arange(n + 1) / n).astype(np.float32)
    own, found = (
        sum(terms[h.sum(axis=1).astype(int)] for h in hot),
        np.zeros((n_genes, n_genes), "f4"),
    )
    for at in range(0, n_genes, 256):
        joint = sum(terms[(a[at : at + 256] @ b[at:].T).astype(np.uint8)] for a in hot for b in hot)
        found[at : at + 256, at:] = (own[at : at + 256, None] + own[at:] - joint) / joint
    return found


def fast_select_seconds(codes):
    with TemporaryDirectory() as scratch:
        np.save(path := Path(scratch, "codes.npy"), codes)
        line = [os.environ["BIQUARRY_FAST_SELECT"], "-c", FAST_SELECT, path]
        return float(subprocess.run(line, check=True, capture_output=True).stdout.split()[-1])


def mutual_information():
    codes = np.random.default_rng(0).integers(3, size=(10_000, 200))
    data = bq.Dataset(codes, range(10_000), range(200))

    def ours(threads):
        return Interdependence(data, "equal-width", 3, 0.1).table(bq.Run(0, threads))

    np.testing.assert_allclose(ours(2)[0] / STEPS, with_numpy(codes)[0], atol=2e-5)
    peers = {"NumPy": partial(seconds, partial(with_numpy, codes))}
    if "BIQUARRY_FAST_SELECT" in os.environ:
        peers["fast-select"] = partial(fast_select_seconds, codes)
    for name, peer in peers.items():
        own = (partial(seconds, partial(ours, n)) for n in (2, 1))
        two, one, theirs = in_turns(*own, peer, rounds=3 if name == "NumPy" else 1)
        yield {
            "10,000 x 200, 3 levels": name,
            "peer s": theirs,
            "biquarry s": two,
            "ratio": theirs / two,
            "one thread": theirs / one,
        }


def colon():
    data = bq.read(public("colon/alon1999.tsv.gz"), samples=public("colon/alon1999.labels.tsv"))
    return median_seconds(lambda: bq.mine(data, "fmaca"), rounds=3)[0]


def at_scale():
    data = bq.source(
        "planted", pattern="shift", n_genes=20_000, n_conditions=200, bicluster_conditions=100
    ).load(bq.Run(0))
    return bq.mine(data, "fmaca").provenance["seconds"]


def beside_kmeans():
    """FMACA's up and down genes are tested apart, so k-means also gets twice as many clusters."""
    data = bq.read(public(GASCH))
    result = bq.mine(data, "fmaca")
    judge = bq.evaluator("enrichment", gene_sets=public("genesets/yeast_go_bp.gmt.gz"))
    count = len(result.patterns)
    results = {f"`fmaca`, {count} modules": result} | {
        f"`kmeans`, k = {k}": bq.mine(data, bq.miner("kmeans", k=k)) for k in (count, 2 * count)
    }
    return {
        name: int(bq.evaluate(found, data, judge).summary["terms_enriched"])
        for name, found in results.items()
    }


def rows():
    yield from mutual_information()
    for name, job in {"alon1999": colon, "20,000 x 200": at_scale}.items():
        taken, peak = alone(job)
        yield {"defaults": name, "seconds": taken, "peak MB": round(peak)}
    yield beside_kmeans()
    drawn = (bq.source("fmaca-synthetic").load(bq.Run(seed)) for seed in range(10))
    for seed, data in enumerate(drawn):
        tables = bq.mine(data, bq.miner("fmaca", output="clusters")).tables
        cluster = tables["clusters"].set_index("gene")["cluster"]
        found = {frozenset(genes) for genes in cluster.index.groupby(cluster).values()}
        own = tables["memberships"].iloc[:, cluster["A6"]][["A4", "A5", "A6"]]
        yield {
            "synthetic draw": seed,
            "groups found": found == {frozenset(p.genes) for p in data.truth},
            **own.map("{:.4%}".format),
        }
