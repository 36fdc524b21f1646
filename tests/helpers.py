"""Small builders that many tests share."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import biquarry as bq
from biquarry.model.runs import COLUMNS, runs_table

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"


def dataset(values, **parts):
    """A Dataset with the ids g0, g1, ... and c0, c1, ..."""
    values = np.asarray(values, float)
    genes, conditions = (
        [f"{a}{i}" for i in range(n)] for a, n in zip("gc", values.shape, strict=True)
    )
    return bq.Dataset(values, genes, conditions, **parts)


def block(rows, columns, **parts):
    """A Pattern of such a Dataset, by position."""
    return bq.Pattern([f"g{i}" for i in rows], [f"c{i}" for i in columns], **parts)


def random_blocks(rng, shape, count, smallest=1):
    """Patterns of random sizes and places."""
    return [
        block(*(rng.choice(n, rng.integers(smallest, n + 1), replace=False) for n in shape))
        for _ in range(count)
    ]


def cells(pattern):
    return {(gene, condition) for gene in pattern.genes for condition in pattern.conditions}


def miner_of(function, **declared):
    """A miner that returns `function(data, run)`."""
    parts = {"name": "custom", "mine": lambda self, data, run: function(data, run), **declared}
    return type("Custom", (bq.Miner,), {"__module__": __name__, **parts})()


def result_of(data, found):
    """The result of a miner that finds just this."""
    return bq.mine(data, miner_of(lambda data, run: found), transform="none")


def judged(data, found, name, **params):
    """An evaluator's verdict on given patterns."""
    return bq.evaluate(result_of(data, found), data, bq.evaluator(name, **params))


def labelled(values, labels, **columns):
    info = pd.DataFrame({"label": list(labels), **columns}, [f"c{i}" for i in range(len(labels))])
    return dataset(values, condition_info=info, label="label")


def runs_of(scores, better="higher"):
    """A table of runs from each miner's score for each seed. (name, k) is a point of a grid."""
    rows = []
    for miner, values in scores.items():
        name, point = (miner[0], {"k": miner[1]}) if isinstance(miner, tuple) else (miner, {})
        for seed, value in enumerate(values):
            failed = np.isnan(value)
            row = ["data", name, json.dumps(point), seed, "error" if failed else "ok"]
            row += [
                "It broke." * int(failed),
                1.0,
                100.0,
                1,
                "",
                json.dumps(point),
                "{}",
                str(seed),
            ]
            rows.append(dict(zip(COLUMNS, row, strict=True)) | {"e.score": value})
    return runs_table(rows, {"e.score": better}, ["e.score"])


def unibic(path):
    """One of UniBic's matrices with its truth, with the rows and columns in a random order."""
    data = bq.read(path, truth=str(path).replace(".tsv.gz", ".truth.json"))
    rng = np.random.default_rng(0)
    return data.take(*map(rng.permutation, data.values.shape))


def subtypes(seed, n_genes=10_000, sizes=(10, 30, 60, 100), overlap=False, modules=0, counts=False):
    """200 samples with groups that 50 genes each mark by 3 deviations, and each group's mask."""
    rng = np.random.default_rng(seed)
    values, free, groups = rng.normal(size=(n_genes, 200)), rng.permutation(200), []
    for first in 200 + 100 * np.arange(modules):  # co-expressed, and unrelated to the groups
        shared = np.outer(rng.uniform(0.5, 1, 100), rng.normal(size=200))
        values[first : first + 100] = 0.7 * values[first : first + 100] + shared
    for number, size in enumerate(sizes):
        samples, free = np.split(rng.permutation(200) if overlap else free, [size])
        values[50 * number : 50 * number + 50, samples] += 3
        groups.append(np.isin(np.arange(200), samples))
    if counts:
        means = np.outer(rng.lognormal(4, 1.5, n_genes), rng.lognormal(0, 0.5, 200))
        values = rng.poisson(means * 2 ** (values / 2))
    return dataset(rng.permutation(values)), groups


STRUCTURE_FREE = [
    *("normal", "noisy samples", "half missing", "missing by sample", "log offsets", "brightness"),
    *("Poisson depths", "depths", "shallow libraries", "empty library", "one negative count"),
    *("estimated counts", "per million", "sparse counts", "zero-inflated", "six samples"),
]


def structure_free(kind, seed, n_module_genes=0):
    """1,000 unrelated genes with one kind of artefact. The first few may form a module."""
    rng = np.random.default_rng(seed)
    shape = 1000, {"sparse counts": 150, "six samples": 6}.get(kind, 40)
    samples, signal = np.arange(shape[1]), np.zeros(shape)
    signal[:n_module_genes, rng.permutation(samples)[: len(samples) // 3]] = 1
    normal = rng.normal(size=shape) + 4 * signal
    if kind in STRUCTURE_FREE[:6]:
        logs = rng.normal(8, 2, (1000, 1)) + 0.3 * normal + rng.normal(0, 0.3, len(samples))
        gaps = {"half missing": 0.5, "missing by sample": rng.uniform(0, 0.7, len(samples))}
        noisy = normal * rng.lognormal(0, 0.4, len(samples))
        values = {"noisy samples": noisy, "log offsets": logs, "brightness": 2**logs}.get(
            kind, normal
        )
        return dataset(np.where(rng.random(shape) < gaps.get(kind, 0), np.nan, values).round(3))
    levels = rng.lognormal(3, 2, (1000, 1))
    levels[:n_module_genes] += 20
    levels = {"estimated counts": levels + 50, "sparse counts": levels**0.75 / 40}.get(kind, levels)
    depths = {"shallow libraries": np.where(samples < 4, 0.1, 1), "zero-inflated": 1}
    means = levels * depths.get(kind, 10 ** rng.uniform(-0.5, 0.5, len(samples))) * 5**signal
    spread = {"Poisson depths": 1e-6, "sparse counts": 0.3, "zero-inflated": 0.2}.get(kind, 0.1)
    counts = rng.poisson(rng.gamma(1 / spread, means * spread)).astype(float)
    if kind == "empty library":
        counts[:, 4] = 0
    elif kind == "one negative count":
        counts[500, 7] = -1
    elif kind == "estimated counts":
        counts += (rng.random(shape) < 1 / 6) * rng.random(shape)
    elif kind == "per million":
        counts *= 1e6 / counts.sum(axis=0)
    elif kind == "zero-inflated":
        counts *= rng.random(shape) > rng.uniform(0.2, 0.7, len(samples))
    return dataset(counts.round(3))


def module_f1(pattern, n_module_genes):
    """The F1 of a pattern's genes against the first genes of such a Dataset."""
    shared = sum(int(gene[1:]) < n_module_genes for gene in pattern.genes)
    return 2 * shared / (len(pattern.genes) + n_module_genes)


def matched_rand_index(groups, patterns):
    """The mean adjusted Rand index between each group and the pattern matched to it."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.metrics import adjusted_rand_score

    table = np.array([[adjusted_rand_score(g, c) for c in patterns.to_masks()[1]] for g in groups])
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(groups)


IMPORTER = """
import biquarry as bq
class First(bq.Miner):
    name = "first"
    def mine(self, data, run):
        import sizes
        return [bq.Pattern(data.genes[: sizes.N], data.conditions)]
biquarry_miners = bq.hookimpl(lambda: [First])
"""
SCRIPT = """
import sys, sizes
genes = [line.split()[0] for line in open(sys.argv[1])][1 : sizes.N + 1]
open(sys.argv[2], "w").write("\\t".join(["first", "", *genes]))
"""


def write_importers(folder, sizes):
    """A plugin file and a script, which both get a size through two modules beside them."""
    command = [sys.executable, "script.py", "{input}", "{output}"]
    texts = {
        "first.py": IMPORTER,
        "script.py": SCRIPT,
        "sizes.py": "from deep.inner import N",
        "deep/inner.py": f"N = {sizes}",
        "e.toml": "plugins = ['first.py']\ndatasets = [{source = 'planted'}]\n"
        "evaluators = [{name = 'overview'}]\nminers = [{name = 'first'}, "
        f"{{name = 'command', params = {{output = 'gmt', command = {command}}}}}]",
    }
    (folder / "deep").mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder / "e.toml"
