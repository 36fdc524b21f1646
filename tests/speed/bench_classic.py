"""The established miners beside the outside programs.

BIQUARRY_BICLUSTLIB names a Python that has biclustlib, and BIQUARRY_RSCRIPT an Rscript that has
biclust, isa2 and jsonlite.
"""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import biquarry as bq
from biquarry.kit import Bicluster, collect
from speed.timing import in_turns, public, seconds

PRELIC, TAVAZOIE = "yeast/prelic_gasch.tsv.gz", "yeast/tavazoie_cheng_church.tsv.gz"
ISA = {"gene_thresholds": 2, "condition_thresholds": 2}, {"thr.row": 2, "thr.col": 2}
PEERS = {
    "qubic": "wrappers.qubic:QualitativeBiclustering",
    "cheng-church": "cca:ChengChurchAlgorithm",
    "las": "las:LargeAverageSubmatrices",
    "isa": "isa",
    "plaid": "plaid",
}
# The data, our parameters and the peer's.
TIMED = {
    "qubic": (PRELIC, {}, {"num_biclusters": 100}),
    "cheng-church": (TAVAZOIE, {"delta": 300}, {"num_biclusters": 100, "msr_threshold": 300}),
    "isa": (PRELIC, *ISA),
    "las": (PRELIC, {"n_biclusters": 10, "searches": 100}, {"randomized_searches": 100}),
    "plaid": (PRELIC, {"max_layers": 5, "release": 0.7}, {"max.layers": 5}),
}
SMALL = {"pattern": "shift", "n_genes": 300, "n_conditions": 40, "n_biclusters": 2}
PLANTED = {
    "qubic": ({}, {"n_biclusters": 5}, {"num_biclusters": 5}),
    "cheng-church": (
        SMALL,
        {"n_biclusters": 2, "delta": 0.02},
        {"num_biclusters": 2, "msr_threshold": 0.02},
    ),
    "isa": ({"bicluster_conditions": 10}, *ISA),
    "las": (
        {},
        {"n_biclusters": 5, "searches": 100},
        {"num_biclusters": 5, "randomized_searches": 100},
    ),
    "plaid": ({"pattern": "plaid"}, {"max_layers": 5}, {"max.layers": 5}),
}


def peer(name, params, data):
    """Its own time for the mining, and its result."""
    script, in_r = Path(__file__).with_name("peers_classic"), name in ("isa", "plaid")
    values = data.values.copy()  # Cheng and Church fill the gaps at random
    gaps = np.isnan(values)
    values[gaps] = np.random.default_rng(0).uniform(0, np.nanmax(values), gaps.sum())
    with TemporaryDirectory() as folder:
        matrix, output = Path(folder, "m.tsv" if in_r else "m.npy"), Path(folder, "out.json")
        np.savetxt(matrix, values, "%.6g", "\t") if in_r else np.save(matrix, values)
        program = os.environ["BIQUARRY_RSCRIPT" if in_r else "BIQUARRY_BICLUSTLIB"]
        line = [
            program,
            script.with_suffix(".R" if in_r else ".py"),
            PEERS[name],
            json.dumps(params),
        ]
        subprocess.run([*line, matrix, output], check=True, capture_output=True, cwd=folder)
        said = json.loads(output.read_text())
    blocks = (Bicluster(*(np.unique(side).astype(int) for side in b)) for b in said["blocks"])
    return said["seconds"], bq.Result.from_patterns(collect(blocks, data), data)


def timed(name, file, ours, theirs):
    data, miner = bq.read(public(file)), bq.miner(name, **ours)
    found = [bq.mine(data, miner, transform="none")]

    def their_turn():
        taken, result = peer(name, theirs, data)
        found.append(result)
        return taken

    two, one, other = in_turns(
        *(
            lambda n=n: seconds(lambda: bq.mine(data, miner, transform="none", threads=n))
            for n in (2, 1)
        ),
        their_turn,
        rounds=1 if name == "las" else 3,
    )
    return {
        "miner": name,
        "seconds": two,
        "peer": other,
        "ratio": other / two,
        "one thread": other / one,
        "patterns": len(found[0].patterns),
        "the peer's": len(found[1].patterns),
    }


def recovered(name, planted, ours, theirs):
    scores = []
    for data in (bq.source("planted", **planted).load(bq.Run(seed)) for seed in range(10, 15)):
        results = bq.mine(data, bq.miner(name, **ours)), peer(name, theirs, data)[1]
        scores.append([bq.evaluate(result, data, "recovery").summary["ce"] for result in results])
    return dict(zip(["miner", "ce", "the peer's"], [name, *np.mean(scores, axis=0)], strict=True))


def rows():
    yield from (recovered(name, *job) for name, job in PLANTED.items())
    yield from (timed(name, *job) for name, job in TIMED.items())
