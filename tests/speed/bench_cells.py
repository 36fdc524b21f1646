"""`auto` on single cells: beside cNMF on pbmc3k and kang2018, and on generated files of up to 9 GB.

BIQUARRY_CNMF names a Python that has cnmf.
"""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata.io import sparse_dataset, write_elem
from typer.testing import CliRunner

import biquarry as bq
from biquarry.cli import app
from speed.bench_modules import trait_match
from speed.timing import alone, median_seconds, public, seconds

TRAITS = {"pbmc3k": ["cell_type"], "kang2018": ["cell_type", "condition"]}
CNMF = """
import sys, time, cnmf
started, job = time.perf_counter(), cnmf.cNMF(".", "job")
job.prepare(sys.argv[1], [10], n_iter=20, seed=0, num_highvar_genes=2000)
job.factorize()
job.combine()
job.consensus(10, density_threshold=0.5, show_clustering=False)
job.load_results(10, 0.5)[0].to_csv("usage.csv")
open("seconds", "w").write(str(time.perf_counter() - started))
"""


def on_real_cells(name):
    data = bq.read(path := public(f"single_cell/{name}.h5ad"))
    found = {"auto": (bq.mine(data).activity, *median_seconds(lambda: bq.mine(bq.read(path))))}
    if "BIQUARRY_CNMF" in os.environ:
        with TemporaryDirectory() as folder:
            line = [os.environ["BIQUARRY_CNMF"], "-c", CNMF, path.resolve()]
            subprocess.run(line, check=True, capture_output=True, cwd=folder)
            usage = pd.read_csv(Path(folder, "usage.csv"), index_col=0)
            found["cNMF"] = usage, float(Path(folder, "seconds").read_text())
    for method, (activity, taken) in found.items():
        yield {
            "data": name,
            "method": method,
            "trait match": trait_match(activity, data.condition_info[TRAITS[name]]),
            "patterns": activity.shape[1],
            "seconds": taken,
        }


def write_cells(path, n_copies):
    """Generated cells of 20,000 genes, 5% filled. Each copy of 10,000 is thinned anew."""
    sizes = {"n_genes": 20_000, "n_conditions": 10_000, "n_biclusters": 14}
    data = bq.source("planted", pattern="single-cell", **sizes).load(bq.Run())
    rng, cells = np.random.default_rng(0), data.condition_info
    obs = pd.concat([cells.rename(index=f"{number}-{{}}".format) for number in range(n_copies)])
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=data.genes)).write_h5ad(path)
    whole = data.matrix.sparse.T.tocsr()
    with h5py.File(path, "a") as file:
        for number in range(n_copies):
            counts = whole.copy()
            counts.data = rng.binomial(counts.data.astype(int), 0.28).astype("f4")
            counts.eliminate_zeros()
            if number:
                sparse_dataset(file["X"]).append(counts)
            else:
                write_elem(file, "X", counts, dataset_kwargs={"indptr_dtype": "int64"})
    return counts.nnz / np.prod(counts.shape)


def command(folder):
    line = ["mine", f"{folder}/cells.h5ad", "-o", f"{folder}/out"]
    return seconds(lambda: CliRunner().invoke(app, line, catch_exceptions=False))


def rows():
    for name in TRAITS:
        yield from on_real_cells(name)
    for n_copies in (10, 100):
        with TemporaryDirectory() as folder:
            filled, _ = alone(write_cells, Path(folder, "cells.h5ad"), n_copies)
            taken, peak = alone(command, folder)
            yield {
                "cells": 10_000 * n_copies,
                "filled": filled,
                "seconds": taken,
                "peak MB": round(peak),
                "patterns, of 14": len(bq.load(f"{folder}/out").patterns),
            }
