"""`auto` on UniBic's sets, on real data, on subtypes and on noise. These are not timings."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

import biquarry as bq
from helpers import dataset, matched_rand_index, subtypes, unibic
from speed.timing import public

CONTROLS = {"kmeans": {"k": 100}, "ica": {"n_components": 50}}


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


def on_real_data(data, name, judge, measures):
    for miner, params in {"auto": {}, **CONTROLS}.items():
        params = {
            key: min(value, len(data.conditions)) if miner == "ica" else value
            for key, value in params.items()
        }
        results = [
            bq.mine(data, bq.miner(miner, **params), seed=s) for s in range(5 if params else 2)
        ]
        scores = [bq.evaluate(result, data, judge).summary for result in results]
        yield {
            "data": name,
            "miner": miner,
            "patterns": np.mean([len(result.patterns) for result in results]),
            "median genes": np.median(results[0].patterns.n_genes),
        } | {measure: np.mean([score[measure] for score in scores]) for measure in measures}


def on_subtypes(name, **design):
    data, groups = subtypes(40, **design)
    patterns = bq.mine(data).patterns
    surplus = len(patterns) - len(groups) - design.get("modules", 0)
    return {
        "subtypes": name,
        "ARI": matched_rand_index(groups, patterns),
        "surplus patterns": surplus,
    }


def on_leukemia(seed):
    data = bq.read(public("formats/Leukemia_hgu95av2.gct"), samples=public("formats/Leukemia.cls"))
    indexes = [
        adjusted_rand_score(data.labels, c)
        for c in bq.mine(data, seed=seed).patterns[:10].to_masks()[1]
    ]
    return {
        "Leukemia, seed": seed,
        "best ARI of the first ten": max(indexes),
        "at": np.argmax(indexes),
    }


def on_noise():
    real = bq.read(public("yeast/gasch2000.tsv.gz")).values[::6]
    draws = {
        "normal": lambda rng: rng.normal(size=(1000, 60)),
        "t with 2 degrees": lambda rng: rng.standard_t(2, (1000, 60)),
        "a sixth of gasch2000, shuffled": lambda rng: rng.permuted(real, axis=1),
    }
    for name, draw in draws.items():
        found = [bq.mine(dataset(draw(np.random.default_rng(s))), seed=s) for s in range(50, 60)]
        yield {"noise": name, "empty of ten": sum(not result.patterns for result in found)}


def rows():
    judge = bq.evaluator("enrichment", gene_sets=public("genesets/yeast_go_bp.gmt.gz"))
    for name in ("gasch2000", "compendium_joined"):
        data = bq.read(public(f"yeast/{name}.tsv.gz"))
        yield from on_real_data(data, name, judge, ["terms_enriched", "fraction_enriched"])
    data = bq.read(
        public("ecoli/covert2004_gds680.tsv.gz"), truth=public("ecoli/regulondb61_regulons.gmt")
    )
    yield from on_real_data(data, "covert2004", "recovery", ["recovery", "relevance"])
    yield from map(on_leukemia, range(3))
    yield on_unibic()
    yield on_subtypes("plain")
    yield on_subtypes("overlapping, with modules", overlap=True, modules=10)
    yield on_subtypes("the same as counts", overlap=True, modules=10, counts=True)
    yield from on_noise()
