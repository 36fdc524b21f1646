"""Timing on a machine that others share: contestants take turns, and medians are compared."""

import multiprocessing
import os
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def public(name):
    return Path(os.environ["BIQUARRY_DATA"]) / name


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def in_turns(*timers, rounds=5):
    """The median of what each timer returns."""
    return [
        *map(statistics.median, zip(*([t() for t in timers] for _ in range(rounds)), strict=True))
    ]


def median_seconds(*jobs, rounds=5):
    return in_turns(*(lambda job=job: seconds(job) for job in jobs), rounds=rounds)


def own_peak_mb():
    """This process's high-water mark. Unlike ru_maxrss, it is not inherited from the parent."""
    status = Path("/proc/self/status")
    if not status.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def alone(function, *arguments):
    """A function's value and peak memory in MB, in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result(), pool.submit(own_peak_mb).result()
