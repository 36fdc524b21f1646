"""Joining the files of 500 samples, and reading a TSV file beside pandas.read_csv."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import biquarry as bq
from speed.timing import alone, median_seconds, own_peak_mb


def write(path, shape, digits):
    values = np.random.default_rng(0).normal(size=shape).round(digits)
    values[values > 2] = np.nan
    frame = pd.DataFrame(values).rename(index="g{}".format, columns="c{}".format)
    frame.to_csv(path, sep="\t", na_rep="NA")


def with_pandas(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def memory_of_reading(path):
    before = own_peak_mb()
    matrix_mb = bq.read(path).values.nbytes / 1e6
    return (own_peak_mb() - before) / matrix_mb


def of_a_folder(program):
    rng, ids = np.random.default_rng(0), [f"ENSG{n:011}.{n % 9}" for n in range(60_000)]
    reads = rng.poisson(rng.lognormal(3, 2, 60_000))
    if program == "salmon":
        columns = {"Length": 1500, "EffectiveLength": 1320.512, "TPM": (reads / 37).round(6)}
        table = pd.DataFrame({"Name": ids, **columns, "NumReads": (reads * 1.01).round(3)})
    else:
        table = pd.DataFrame({"id": ["N_unmapped", *ids[1:]], "a": reads, "b": 0, "c": reads})
    text = table.to_csv(sep="\t", index=False, header=program == "salmon")
    with TemporaryDirectory() as scratch:
        for number in range(500):
            Path(scratch, f"s{number}.tab").write_text(text)
        (taken,) = median_seconds(lambda: bq.read(scratch), rounds=3)
    return {"500 files of 60,000 genes": program, "seconds": taken}


def rows():
    yield from map(of_a_folder, ["salmon", "STAR"])
    cases = [
        ((20_000, 1000), 4),
        ((20_000, 1000), 15),
        ((200_000, 1000), 4),
        ((20_000, 50), 4),
        ((1000, 20_000), 4),
    ]
    for shape, digits in cases:
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "matrix.tsv")
            write(path, shape, digits)
            np.testing.assert_allclose(bq.read(path).values, with_pandas(path), atol=1e-14)
            ours, theirs = median_seconds(
                lambda p=path: bq.read(p), lambda p=path: with_pandas(p), rounds=3
            )
            yield {
                "matrix": "{:,} x {:,}".format(*shape),
                "decimals": digits,
                "pandas s": theirs,
                "biquarry s": ours,
                "ratio": theirs / ours,
                "peak over the matrix's size": alone(memory_of_reading, path)[0],
            }
