"""differential beside limma-voom, and correlation beside pandas, NumPy and R.

It needs Rscript with edgeR, pcaPP and WGCNA. For ranks the peers would take minutes, so they get a
fifth of the vectors, and their time is scaled by the number of pairs.
"""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import biquarry as bq
from helpers import dataset
from speed.timing import in_turns, public, seconds

# The method, vectors x values, the share missing, and the peers.
CORRELATIONS = [
    ("pearson", (2000, 200), 0.05, ["pandas", "R", "WGCNA"]),
    ("spearman", (2000, 200), 0.05, ["pandas", "R", "WGCNA"]),
    ("kendall", (2000, 200), 0.05, ["pandas", "R"]),
    ("kendall", (2000, 200), 0, ["pcaPP"]),
    ("kendall", (100, 17_814), 0, ["pcaPP"]),
    ("pearson", (20_000, 200), 0, ["NumPy"]),
]


def in_r(job, values, labels=()):
    """R's own seconds and its answer."""
    with TemporaryDirectory() as folder:
        Path(folder, "shape.txt").write_text(" ".join(map(str, values.shape)))
        Path(folder, "labels.txt").write_text("".join(f"{label}\n" for label in labels))
        values.astype(float).tofile(Path(folder, "values.bin"))
        script = Path(__file__).with_name("peers_statistics.R")
        printed = subprocess.check_output(["Rscript", script, job, folder], text=True)
        return float(printed.split()[-1]), np.fromfile(Path(folder, "answer.bin"))


def row_of(job, ours, peer, rounds=3):
    ours(2)
    theirs, own, single = in_turns(
        peer, *(partial(seconds, partial(ours, threads)) for threads in (2, 1)), rounds=rounds
    )
    times = {"peer, s": theirs, "biquarry, s": own}
    return {"job": job, **times, "ratio": theirs / own, "one thread": theirs / single}


def differential_row():
    files = [public(f"rnaseq/tcga_crc/{name}") for name in ("counts.tsv.gz", "samples.tsv")]
    data = bq.read(files[0], samples=files[1], label="gender")
    data = data.take(columns=np.flatnonzero(data.labels.notna()))

    def ours(threads):
        return bq.analyse(data, "differential", threads=threads).tables["genes"]["p"]

    def peer():
        taken, p = in_r("limma", data.values, data.labels)
        np.testing.assert_allclose(np.sort(p), np.sort(ours(2)), rtol=1e-4, atol=1e-100)
        return taken

    return row_of("differential on tcga_crc, limma-voom", ours, peer)


def correlation_row(method, shape, missing, peers):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(shape) < missing, np.nan, rng.normal(size=shape))
    data, analysis = dataset(values), bq.analysis("correlation", method=method, between="genes")
    n = len(values) // (1 if method == "pearson" else 5)

    def ours(threads):
        return bq.analyse(data, analysis, transform="none", threads=threads).tables["matrix"]

    def timed(peer):
        if peer in ("pandas", "NumPy"):
            found, frame = [], pd.DataFrame(values[:n].T)
            job = partial(frame.corr, method) if peer == "pandas" else partial(np.corrcoef, values)
            taken, answer = seconds(lambda: found.append(job())), found[0]
        else:
            taken, answer = in_r(f"{peer} {method}", values[:n].T)
        np.testing.assert_allclose(np.reshape(answer, (n, n))[:20], first, atol=1e-10)
        return taken * len(values) * (len(values) - 1) / (n * (n - 1))

    first = ours(2).iloc[:20, :n].to_numpy().copy()
    best = min(peers, key=timed) if len(peers) > 1 else peers[0]
    job = f"{method}, {shape[0]:,} x {shape[1]:,}{', with gaps' * bool(missing)}, {best}"
    return row_of(job, ours, partial(timed, best), rounds=1 if n < len(values) and missing else 3)


def against_peers():
    yield differential_row()
    yield from (correlation_row(*job) for job in CORRELATIONS)


def rows():
    yield from against_peers()
    data = dataset(np.random.default_rng(0).normal(size=(17_814, 550)).round(3))
    job = partial(bq.analyse, data, bq.analysis("correlation", method="kendall"))
    yield {"job": "kendall, 550 x 17,814", "seconds": seconds(job)}
