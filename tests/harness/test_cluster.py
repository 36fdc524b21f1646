import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest

import biquarry as bq

pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")  # Dask's sockets


@pytest.fixture
def cluster(lab, tmp_path_factory):
    """The address of a scheduler, and its two workers, which start in another folder."""
    folder, started = tmp_path_factory.mktemp("cluster"), []

    def dask(*words):
        line = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "address.json"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started.append(
            psutil.Popen(line, cwd=folder, env=os.environ | {"TMPDIR": str(folder)}, **quiet)
        )

    dask("scheduler", "--port", "0")
    file = folder / "address.json"
    lab.wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    for _ in range(2):
        dask("worker", "--nthreads", "1")
    address = json.loads(file.read_text())["address"]
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, 120)
    yield address, started[1:]
    for process in started:
        kill(process)
        process.wait()


def kill(process):
    """A Dask worker and its nanny, but not what biquarry has started under them."""
    for each in [*process.children(), process] if process.is_running() else []:
        each.kill()


def test_jobs_and_a_cluster_that_loses_a_worker_give_the_same(lab, cluster):
    address, workers = cluster
    gene_sets = "name = 'enrichment', params = {gene_sets = 'sets.gmt'}"
    file = lab.write(["well", "raises"], 8, 0.1, ["recovery", gene_sets])
    with ThreadPoolExecutor(1) as background:
        running = background.submit(bq.run_experiment, file, "dask", scheduler=address)
        lab.wait_for(lambda: len(lab.pids) >= 4 or running.done())
        for name in ("unruly.py", "sets.gmt"):  # the workers must not depend on this disk
            Path(name).rename(f"{name}.hidden")
        kill(workers[0])
        on_dask = running.result()
    for name in ("unruly.py", "sets.gmt"):
        Path(f"{name}.hidden").rename(name)
    lab.wait_until_no_process_is_left()
    assert on_dask["status"].tolist() == ["ok", "error"] * 8
    for jobs in (1, 2):
        local = bq.run_experiment(file, f"jobs{jobs}", jobs=jobs)
        pd.testing.assert_frame_equal(lab.timeless(local), lab.timeless(on_dask))
