"""False patterns in 16 kinds of data without structure, and the counts of patterns by seed.

BIQUARRY_MINERS may list the miners, with spaces between them.
"""

import os
from collections import Counter

import biquarry as bq
from helpers import STRUCTURE_FREE, structure_free
from speed.timing import public
from speed.workloads import GASCH

FOUNDERS = ["et-bicluster", "rap", "seed-based", "fca", "fmaca"]
OTHERS = ["bimax", "isa", "las", "plaid", "order-preserving"]
REAL = [GASCH, "yeast/spellman1998.tsv.gz", "breast/vantveer2002_train.symbols.tsv.gz"]


def false_runs(name):
    runs = ((kind, seed) for kind in STRUCTURE_FREE for seed in range(100, 110))
    kinds = Counter(k for k, s in runs if bq.mine(structure_free(k, s), name, seed=s).patterns)
    return {
        "miner": f"`{name}`",
        "runs of 160 with a pattern": kinds.total(),
        "kinds": ", ".join(f"{kind} {n}" for kind, n in kinds.most_common()),
    }


def rows():
    names = os.environ.get("BIQUARRY_MINERS", "").split() or FOUNDERS + OTHERS
    yield from map(false_runs, names)
    datasets = {file.split("/")[1].split(".")[0]: bq.read(public(file)) for file in REAL}
    for name in filter(FOUNDERS.__contains__, names):
        yield {"patterns at seeds 0 to 3": f"`{name}`"} | {
            title: ", ".join(str(len(bq.mine(data, name, seed=s).patterns)) for s in range(4))
            for title, data in datasets.items()
        }
