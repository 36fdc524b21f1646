"""The default search beside the exhaustive one, on planted patterns, and at scale.

It draws docs/error_tolerance.svg again.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import biquarry as bq
from speed.timing import alone, median_seconds, public

REAL = {
    "yeast/gasch2000": "yeast",
    "yeast/spellman1998": "yeast",
    "yeast/compendium_joined": "yeast",
    "breast/vantveer2002_train.symbols": "human",
}
MINERS = {
    "et-bicluster": {"name": "et-bicluster"},
    "rap": {"name": "rap"},
    "rap, exhaustive": {"name": "rap", "search": "exhaustive"},
}


def on_real_data(name, species, search):
    data, miner = bq.read(public(f"{name}.tsv.gz")), bq.miner("et-bicluster", search=search)
    result = bq.mine(data, miner)
    judge = bq.evaluator("enrichment", gene_sets=public(f"genesets/{species}_go_bp.gmt.gz"))
    found = bq.evaluate(result, data, judge).summary | bq.evaluate(result, data, "overview").summary
    shown = ("n_patterns", "genes_covered", "terms_enriched")
    return (
        {"data": Path(name).name, "search": search}
        | {m: int(found[m]) for m in shown}
        | {
            "fraction_enriched": found["fraction_enriched"],
            "seconds": median_seconds(lambda: bq.mine(data, miner), rounds=3)[0],
        }
    )


def ce(errors, name, **params):
    source, miner = bq.source("planted", pattern="range", errors=errors), bq.miner(name, **params)
    drawn = (source.load(bq.Run(seed)) for seed in range(10, 20))
    return np.mean([bq.evaluate(bq.mine(d, miner), d, "recovery").summary["ce"] for d in drawn])


def draw(curves):
    import matplotlib as mpl
    from matplotlib.figure import Figure

    axes = Figure((5.5, 3.2), layout="constrained").subplots()
    for (name, curve), style in zip(curves.items(), ("o-", "s--", "^:"), strict=True):
        axes.plot(100 * curve.index, curve, style, label=name)
    axes.set(xlabel="Planted cells in error (%)", ylabel="ce, mean of ten seeds", ylim=(0, 1.04))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        axes.figure.savefig(
            Path(__file__).parents[2] / "docs/error_tolerance.svg", metadata={"Date": None}
        )


def at_scale(n_genes, n_conditions):
    sizes = {"n_biclusters": 10, "bicluster_genes": n_genes // 100, "bicluster_conditions": 60}
    source = bq.source(
        "planted", pattern="range", errors=0.1, n_genes=n_genes, n_conditions=n_conditions, **sizes
    )
    result = bq.mine(data := source.load(bq.Run(0)), "et-bicluster")
    return result.provenance["seconds"], bq.evaluate(result, data, "recovery").summary["ce"]


def rows():
    for name, species in REAL.items():
        yield from (on_real_data(name, species, search) for search in ("grow", "exhaustive"))
    rates = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]
    curves = pd.DataFrame(
        {label: [ce(e, **spec) for e in rates] for label, spec in MINERS.items()}, rates
    )
    yield from ({"errors": float(rate), **row} for rate, row in curves.iterrows())
    draw(curves)
    for shape in ((2000, 1000), (20_000, 100), (20_000, 1000)):
        (taken, score), peak = alone(at_scale, *shape)
        yield {
            "planted": "{:,} x {:,}".format(*shape),
            "seconds": taken,
            "peak MB": round(peak),
            "ce": score,
        }
