"""Reading a TSV file, beside pandas.read_csv."""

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


def rows():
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
