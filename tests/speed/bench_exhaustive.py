"""The published search, beside the same algorithm in plain C++.

BIQUARRY_ET_BASELINE names the peer: a Python script that takes MATRIX ALPHA EPSILON MIN_SUPPORT
and prints JSON with `counts` by size, `total_support` and its search's `seconds`.
"""

import json
import math
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import biquarry as bq
from speed.timing import alone, in_turns, public, seconds
from speed.workloads import RANGE_WORKLOADS


def mine(data, params, threads=2):
    miner = bq.miner("et-bicluster", **{"search": "exhaustive", "keep": "all"} | params)
    return bq.mine(data, miner, transform="none", threads=threads)


def read_and_mine(path, params):
    mine(bq.read(path), params)


def peer_seconds(path, params, ours):
    command = [sys.executable, os.environ["BIQUARRY_ET_BASELINE"], path, *map(str, params.values())]
    answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert answer["counts"] == np.bincount(ours.n_genes)[1:].tolist()
    assert math.isclose(answer["total_support"], ours.scores["range_support"].sum(), rel_tol=1e-6)
    return answer["seconds"]


def rows():
    ratios = []
    for file, params, count, _ in RANGE_WORKLOADS:
        data = bq.read(public(file))
        with_singles = mine(data, params | {"min_genes": 1}).patterns
        peer = partial(peer_seconds, public(file), params, with_singles)
        two, one, theirs = in_turns(
            partial(seconds, partial(mine, data, params, 2)),
            partial(seconds, partial(mine, data, params, 1)),
            peer if "BIQUARRY_ET_BASELINE" in os.environ else lambda: math.nan,
            rounds=3,
        )
        ratios.append((theirs / two, theirs / one))
        yield {
            "data": Path(file).name.split(".")[0],
            "alpha, epsilon, min_support": ", ".join(map(str, params.values())),
            "sets": f"{count:,}",
            "C++ s": theirs,
            "biquarry s": two,
            "ratio": theirs / two,
            "one thread": theirs / one,
            "peak MB": round(alone(read_and_mine, public(file), params)[1]),
        }
    two, one = map(geometric_mean, zip(*ratios, strict=True))
    yield {"data": "geometric mean", "ratio": two, "one thread": one}
