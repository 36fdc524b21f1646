"""What the harness adds to a run, and how it scales."""

import tempfile
import threading
import time
from itertools import count
from pathlib import Path

import psutil

import biquarry as bq
from speed.timing import in_turns, seconds

TINY = """
evaluators = [{{name = "recovery"}}]
seeds = {seeds}
miners = [{{name = "random", params = {{n_genes = 5}}, grid = {{n_patterns = {points}}}}}]
[[datasets]]
source = "planted"
params = {{n_genes = 60, n_conditions = 20, n_biclusters = 1, bicluster_genes = 10}}
"""
BUSY = """
seeds = {seeds}
evaluators = [{{name = "recovery"}}]
miners = [{{name = "et-bicluster"}}]
datasets = [{{source = "planted", params = {{pattern = "range", n_genes = 3000}}}}]
"""


def rows():
    with tempfile.TemporaryDirectory() as scratch:
        file, folders = Path(scratch, "e.toml"), (Path(scratch, str(n)) for n in count())
        file.write_text(TINY.format(seeds=list(range(100)), points=list(range(1, 101))))
        folder = next(folders)
        total, memory = watched(lambda: bq.run_experiment(file, folder))
        data = bq.source("planted", n_genes=60, n_conditions=20, n_biclusters=1, bicluster_genes=10)
        data = data.load(bq.Run())
        miners = [bq.miner("random", n_genes=5, n_patterns=n) for n in range(1, 101)]
        bare = seconds(lambda: [bq.evaluate(bq.mine(data, m), data, "recovery") for m in miners])
        yield {
            "10,000 tiny runs, s": total,
            "added to a run, ms": total / 10 - bare * 10,
            "all processes after a tenth, MB": memory[len(memory) // 10],
            "after nine tenths": memory[len(memory) * 9 // 10],
            "cached rerun, s": seconds(lambda: bq.run_experiment(file, folder)),
        }
        file.write_text(BUSY.format(seeds=list(range(24))))
        bq.mine(data, "et-bicluster")

        def timer(jobs):
            return lambda: seconds(
                lambda: bq.run_experiment(file, next(folders), jobs=jobs, threads=1)
            )

        one, two = in_turns(timer(1), timer(2), rounds=2)
        yield {"24 runs, one job of one thread, s": one, "two jobs": two, "ratio": one / two}


def watched(job):
    """The job's seconds, and this process's memory with its children's, once a second."""
    thread, own, samples = threading.Thread(target=job), psutil.Process(), []
    started = time.perf_counter()
    thread.start()
    while thread.is_alive():
        samples.append(sum(p.memory_info().rss for p in [own, *own.children()]) / 1e6)
        thread.join(1)
    return time.perf_counter() - started, samples
