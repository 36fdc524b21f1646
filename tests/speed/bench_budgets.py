"""Start-up, whole commands, and a million patterns."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import biquarry as bq
from biquarry import kit
from speed.bench_exhaustive import mine
from speed.timing import median_seconds, public
from speed.workloads import GASCH


def labelled_commands():
    tumours, fission = (
        [public(f"rnaseq/{name}/counts.tsv.gz"), "--samples", public(f"rnaseq/{name}/samples.tsv")]
        for name in ("tcga_crc", "fission")
    )
    tumours += ["--label", "gender"]
    return {
        "analyse differential tcga_crc": ["analyse", "differential", *tumours],
        "analyse correlation tcga_crc": ["analyse", "correlation", *tumours],
        "mine tcga_crc -m signature": ["mine", *tumours, "-m", "signature"],
        "mine tcga_crc -m svm-axes": ["mine", *tumours, "-m", "svm-axes"],
        "mine fission -m contrasts": ["mine", *fission, "-m", "contrasts", "-p", "time=minute"],
    }


def rows():
    with TemporaryDirectory() as scratch:
        folders = (Path(scratch, str(number)) for number in count())
        cold = os.environ | {"NUMBA_CACHE_DIR": scratch}

        def command(*words):
            line = [sys.executable, "-m", "biquarry", *words]
            subprocess.run(line, check=True, capture_output=True, env=cold)

        data, stored = bq.read(public(GASCH)), next(folders)
        precise = public("ecoli/precise/expr.tsv.gz")
        params = {"min_support": 113.6}
        result = mine(data, params)
        result.save(stored)
        patterns, many = result.patterns, f"{len(result.patterns):,} patterns"
        jobs = {
            "`--help`": lambda: command("--help"),
            "Python, only importing pandas": lambda: subprocess.run(
                [sys.executable, "-c", "import pandas"], check=True
            ),
            "`list`": lambda: command("list"),
            "`mine ecoli/precise`, first time": lambda: command(
                "mine", precise, "-o", next(folders)
            ),
            "`mine ecoli/precise`": lambda: command("mine", precise, "-o", next(folders)),
            "`demo`, first time": lambda: command("demo", "-o", next(folders)),
            "`demo`": lambda: command("demo", "-o", next(folders)),
            "`mine gasch2000 -m rap`": lambda: command(
                "mine", public(GASCH), "-m", "rap", "-o", next(folders)
            ),
            **{
                f"`{title}`": lambda words=words: command(*words, "-o", next(folders))
                for title, words in labelled_commands().items()
            },
            f"Save {many}": lambda: result.save(next(folders)),
            "Load them": lambda: bq.load(stored),
            "Reduce them to the top 500": lambda: kit.top(
                patterns, np.argsort(-patterns.n_genes), "genes", 500, 0.25
            ),
        }
        for name, job in jobs.items():
            yield {
                "job": name,
                "seconds": median_seconds(job, rounds=1 if "first" in name else 3)[0],
            }
