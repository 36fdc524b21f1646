"""Concepts, Hasse diagrams and Bimax beside pyfim and caspailleur, and the influenza lattices.

BIQUARRY_PYFIM names a Python that has pyfim and caspailleur, in an environment of its own.
"""

import json
import math
import os
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import biquarry as bq
from biquarry import kit
from speed.timing import alone, in_turns, median_seconds, public, seconds
from speed.workloads import GASCH

PEER = """
import gc, json, sys, time, fim
gc.disable()
rows, support, size, edges = json.load(open(sys.argv[1]))
if edges:
    from bitarray import frozenbitarray
    from caspailleur.order import sort_intents_inclusion
started = time.perf_counter()
found = fim.eclat(rows, target="c", supp=-support, zmin=size, algo="o")
count = len(found)
if edges:
    every = sorted({item for row in rows for item in row})
    top = frozenset.intersection(*map(frozenset, rows))
    found = {*(frozenset(items) for items, _ in found), top, frozenset(every)}
    intents = [frozenbitarray([item in s for item in every]) for s in sorted(found, key=len)]
    count = sum(children.count() for children in sort_intents_inclusion(intents))
print(json.dumps([time.perf_counter() - started, count]))
"""
FLU = "timecourse/huang2011_human_flu"


def peer_seconds(data, support, size, edges, expected):
    if "BIQUARRY_PYFIM" not in os.environ:
        return math.nan
    rows = [np.flatnonzero(row).tolist() for row in data.values]
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, "job.json")).write_text(json.dumps([rows, support, size, edges]))
        line = [os.environ["BIQUARRY_PYFIM"], "-c", PEER, path]
        taken, count = json.loads(subprocess.run(line, check=True, capture_output=True).stdout)
    left_out = 0 if edges else 2  # pyfim has neither the top nor the bottom
    assert 0 <= expected - count <= left_out, f"ours {expected}, theirs {count}"
    return taken


def concepts(data, threads, name="fca", **params):
    return bq.mine(data, bq.miner(name, keep="all", **params), transform="none", threads=threads)


def edge_array(data, threads):
    return kit.covering_pairs(concepts(data, threads).patterns.condition_bits, bq.Run(0, threads))


def whole_lattice():
    return len(concepts(bq.read(public("fca/mushroom.dat.gz")), 2).graphs["lattice"].edges)


def refused(name):
    data = bq.read(public(name)) if name else bq.Dataset(1 - np.eye(40), range(40), range(40))
    with suppress(bq.InputError):
        concepts(data, 2)
        raise AssertionError("not refused")


def against_peers():
    mushroom, yeast = (
        bq.read(public(f)) for f in ("fca/mushroom.dat.gz", "yeast/prelic_gasch.tsv.gz")
    )
    first = mushroom.take(slice(1000), mushroom.values[:1000].any(axis=0))
    high = yeast.with_values(1.0 * (yeast.values >= np.quantile(yeast.values, 0.9)))
    bimax = partial(concepts, name="bimax", min_genes=150, min_conditions=10)
    for name, data, ours, asked in [
        ("Concepts of mushroom", mushroom, lambda d, n: concepts(d, n).patterns, (1, 1, False)),
        ("Bimax on prelic_gasch", high, lambda d, n: bimax(d, n).patterns, (150, 10, False)),
        ("Hasse edges of 1,000 rows, as an array", first, edge_array, (1, 1, True)),
        (
            "The same as a networkx graph",
            first,
            lambda d, n: concepts(d, n).graphs["lattice"].edges,
            (1, 1, True),
        ),
    ]:
        count = len(ours(data, 2))
        own = (partial(seconds, partial(ours, data, n)) for n in (2, 1))
        two, one, theirs = in_turns(*own, partial(peer_seconds, data, *asked, count))
        yield {
            "job": name,
            "found": f"{count:,}",
            "peer s": theirs,
            "biquarry s": two,
            "ratio": theirs / two,
            "one thread": theirs / one,
        }


def influenza(**params):
    data = bq.read(public(f"{FLU}.tsv.gz"), samples=public(f"{FLU}.samples.tsv"))
    families = {
        "attributes": public("genesets/human_protein_families.tsv.gz"),
        "attribute_prefix": "PS",
    }
    return bq.mine(data, bq.miner("fca-compare", **families, max_attributes=21, **params)).tables[
        "distances"
    ]


def rows():
    yield from against_peers()
    for name, job in {
        "The Hasse diagram of all mushroom": whole_lattice,
        "Distances among the 252 human samples": influenza,
        "Refusing all of chess": partial(refused, "fca/chess.dat.gz"),
        "Refusing 40 x 40 ones with a zero diagonal": partial(refused, None),
    }.items():
        taken, peak = alone(seconds, job)
        yield {"job": name, "seconds": taken, "peak MB": round(peak)}
    data = bq.read(public(GASCH))
    judge = bq.evaluator("enrichment", gene_sets=public("genesets/yeast_go_bp.gmt.gz"))
    for name in ("fca", "bimax"):
        result = bq.mine(data, name)
        found = bq.evaluate(result, data, judge).summary
        yield {
            "gasch2000, defaults": name,
            "patterns": len(result.patterns),
            "genes": len(set(result.patterns.gene_rows)),
            "terms_enriched": int(found["terms_enriched"]),
            "enriched": found["fraction_enriched"],
            "random": found["fraction_enriched_random"],
            "seconds": median_seconds(partial(bq.mine, data, name), rounds=3)[0],
        }
    for s in range(3, 9):
        table = influenza(group_by=["condition", "hours"], discretizer={"s": s})
        late = table[[float(name.split("/")[1]) >= 45 for name in table.index]].filter(
            regex="^asx/(0|5|12|21|29|36)$"
        )
        ratios = late.filter(regex="^sx", axis=0).mean() / late.filter(regex="^asx", axis=0).mean()
        yield {"s": s, **ratios}
