"""`auto` on UniBic's sets, on small designs, on subtypes and on noise. These are not timings."""

import numpy as np

import biquarry as bq
from helpers import STRUCTURE_FREE, matched_rand_index, module_f1, structure_free, subtypes, unibic
from speed.timing import public


def on_unibic():
    scores = {}
    for path in sorted(public("synthetic/unibic").glob("*.tsv.gz")):
        kind = path.name.split("_")[3 if path.name.startswith("square") else 0]
        data = unibic(path)
        scores.setdefault(kind, []).append(
            bq.evaluate(bq.mine(data), data, "recovery").summary["ce"]
        )
    return {k: np.mean(v) for k, v in scores.items()} | {
        "all": np.mean(np.hstack([*scores.values()]))
    }


def on_subtypes(name, **design):
    data, groups = subtypes(40, **design)
    patterns = bq.mine(data).patterns
    surplus = len(patterns) - len(groups) - design.get("modules", 0)
    return {
        "subtypes": name,
        "ARI": matched_rand_index(groups, patterns),
        "surplus patterns": surplus,
    }


def on_small_designs():
    first_100 = bq.read_gene_sets(public("rnaseq/limma_first_100.gmt"))
    for name, genes in first_100.items():
        data = bq.read(public(f"rnaseq/{name.removesuffix('_first_six')}/counts.tsv.gz"))
        data = data.take(columns=slice(6)) if name.endswith("six") else data
        best = max(bq.mine(data).patterns[:3], key=lambda p: len({*p.genes} & {*genes}))
        yield {
            "design": name,
            "of limma's 100": len({*best.genes} & {*genes}),
            "genes": len(best.genes),
        }


def on_noise():
    for kind in STRUCTURE_FREE:
        found = [bq.mine(structure_free(kind, seed), seed=seed) for seed in range(50, 60)]
        planted = bq.mine(structure_free(kind, 60, 40)).patterns
        yield {
            "without structure": kind,
            "empty of ten": sum(not result.patterns for result in found),
            "F1 of an added module": module_f1(planted[0], 40) if planted else 0.0,
        }


def rows():
    yield from on_small_designs()
    yield on_unibic()
    yield on_subtypes("plain")
    yield on_subtypes("overlapping, with modules", overlap=True, modules=10)
    yield on_subtypes("the same as counts", overlap=True, modules=10, counts=True)
    yield from on_noise()
