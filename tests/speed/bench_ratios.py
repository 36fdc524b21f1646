"""Every job that has a peer, with its target: the table of speed ratios.

It needs the peers of the benchmarks exhaustive, lattices, fmaca, evaluators, classic and
statistics.
"""

from itertools import islice

from speed import (
    bench_classic,
    bench_evaluators,
    bench_exhaustive,
    bench_fmaca,
    bench_lattices,
    bench_reading,
    bench_seed_based,
    bench_statistics,
)


def classic():
    return (bench_classic.timed(name, *job) for name, job in bench_classic.TIMED.items())


# What each job is, the rows that time it, and their targets.
JOBS = [
    ("exhaustive range search against C++", bench_exhaustive.rows, [10] * 5 + [20]),
    ("against pyfim", bench_lattices.against_peers, [1, 2, 20, 20]),
    ("mutual information", bench_fmaca.mutual_information, [2, 20]),
    ("seed-based against NumPy tables, min_genes", bench_seed_based.rows, [10]),
    ("enrichment", bench_evaluators.enrichment_rows, [10, 200]),
    ("against the outside program", classic, [4, 10, 2, 10, 2]),
    ("reading against pandas", bench_reading.rows, [2]),
    ("against R, pandas or NumPy", bench_statistics.against_peers, [5, 5, 20, 100, 30, 3, 1]),
]


def rows():
    for job, measured, targets in JOBS:
        for row, target in zip(islice(measured(), len(targets)), targets, strict=False):
            yield {
                "job": f"{job}: {next(iter(row.values()))}",
                "ratio": row["ratio"],
                "on one thread": row.get("one thread", "-"),
                "target": target,
                "met": "yes" if row["ratio"] >= target else "no",
            }
