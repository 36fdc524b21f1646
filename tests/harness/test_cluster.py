import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import biquarry as bq
from helpers import dataset, write_importers

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")  # Dask's sockets


class LocalDask:
    """A scheduler and its workers as processes, which start in a folder of their own."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *words):
        line = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "address.json"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        env = os.environ | {"TMPDIR": str(self.folder)}
        self.processes.append(psutil.Popen(line, cwd=self.folder, env=env, **quiet))
        return self.processes[-1]

    def add_workers(self, count):
        total = len(self.client.nthreads()) + count
        workers = [self.start("worker", "--nthreads", "1") for _ in range(count)]
        self.client.wait_for_workers(total, 120)
        return workers

    @property
    def address(self):
        return json.loads((self.folder / "address.json").read_text())["address"]

    def n_clients(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.clients))

    def plugins(self):
        """The names of the plugins on the scheduler, those that it gives out, and the workers'."""
        on_scheduler = self.client.run_on_scheduler(
            lambda dask_scheduler: [*dask_scheduler.plugins, *dask_scheduler.worker_plugins]
        )
        on_workers = self.client.run(lambda dask_worker: list(dask_worker.plugins))
        return set(on_scheduler).union(*on_workers.values())


@pytest.fixture
def cluster(lab, tmp_path_factory):
    """A scheduler without workers."""
    dask = LocalDask(tmp_path_factory.mktemp("cluster"))
    try:
        dask.start("scheduler", "--port", "0")
        file = dask.folder / "address.json"
        lab.wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        with distributed.Client(dask.address, set_as_default=False) as dask.client:
            yield dask
    finally:
        for process in dask.processes:
            kill(process)
            process.wait()


def kill(process):
    """A Dask worker and its nanny, but not what biquarry has started under them."""
    for each in [*process.children(), process] if process.is_running() else []:
        each.kill()


@pytest.mark.slow
def test_jobs_and_a_cluster_that_loses_a_worker_give_the_same(lab, cluster):
    address, workers = cluster.address, cluster.add_workers(2)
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


@pytest.mark.slow
def test_a_worker_that_joins_later_gets_the_files_and_takes_over(lab, cluster):
    (first,) = cluster.add_workers(1)
    before = cluster.plugins()
    gene_sets = "name = 'enrichment', params = {gene_sets = 'sets.gmt'}"
    file = lab.write(["waits"], seeds=2, evaluators=[gene_sets])
    with ThreadPoolExecutor(1) as background:
        running = background.submit(bq.run_experiment, file, "out", scheduler=cluster.address)
        try:
            lab.wait_for(lambda: lab.pids or running.done())
            for name in ("unruly.py", "sets.gmt"):
                Path(name).unlink()
            (second,) = cluster.add_workers(1)
            kill(first)
            lab.wait_until_no_process_is_left(lab.pids[:1])
            lab.wait_for(lambda: len(lab.pids) > 1 or running.done())
            assert second in psutil.Process(lab.pids[1]).parents()
        finally:
            Path("go").touch()
        runs = running.result()
    assert runs[["status", "message"]].to_numpy().tolist() == [["ok", ""]] * 2
    lab.wait_until_no_process_is_left()
    lab.wait_for(lambda: cluster.plugins() == before)


@pytest.mark.slow
def test_the_workers_end_the_runs_of_a_killed_client_and_no_others(lab, cluster):
    cluster.add_workers(2)
    before, file = cluster.plugins(), lab.write(["waits"])
    line = [sys.executable, "-m", "biquarry", "run", file, "--scheduler", cluster.address]
    with ThreadPoolExecutor(1) as background:
        with subprocess.Popen([*line, "-o", "killed"], stderr=subprocess.DEVNULL) as client:
            try:
                lab.wait_for(lambda: lab.pids)
                other = background.submit(bq.run_experiment, file, "out", scheduler=cluster.address)
                lab.wait_for(lambda: len(cluster.plugins() - before) == 2)
                client.kill()
                lab.wait_until_no_process_is_left(lab.pids[:1])
            finally:
                client.kill()
                Path("go").touch()
        assert other.result()["status"].tolist() == ["ok"]
    lab.wait_until_no_process_is_left()
    assert len(lab.pids) == 2
    lab.wait_for(lambda: cluster.plugins() == before)
    lab.wait_for(lambda: not any(cluster.folder.rglob("biquarry-*")))


@pytest.mark.slow
def test_a_frozen_worker_holds_up_no_run(lab, cluster):
    frozen, _ = cluster.add_workers(2)
    for process in frozen.children(True):
        process.suspend()
    runs = bq.run_experiment(lab.write(seeds=4), "out", scheduler=cluster.address)
    assert runs["status"].tolist() == ["ok"] * 4
    assert len(lab.pids) == 4


def test_workers_get_the_modules_that_a_plugin_or_a_script_imports(lab, cluster):
    file = write_importers(lab.folder / "code", 7)
    with ThreadPoolExecutor(1) as background:
        before = cluster.n_clients()
        running = background.submit(bq.run_experiment, file, "out", scheduler=cluster.address)
        lab.wait_for(lambda: cluster.n_clients() > before)
        file.parent.rename("elsewhere")
        cluster.add_workers(1)
        assert running.result()["overview.max_genes"].tolist() == [7, 7]


def test_a_worker_with_other_code_is_refused(lab, cluster, monkeypatch):
    import biquarry_plugins

    copy = shutil.copytree(biquarry_plugins.__path__[0], cluster.folder / "code/biquarry_plugins")
    (copy / "newer.py").write_text("VERSION = 2")
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(copy.parent), prepend=os.pathsep)
        cluster.add_workers(1)
    with pytest.raises(bq.InputError, match="A worker has other code for 'unruly'"):
        bq.run_experiment(lab.write(), "out", scheduler=cluster.address)
    assert not lab.pids


@pytest.mark.parametrize("params", [{}, {"method": "kendall", "top": 2}])
@pytest.mark.slow
def test_correlations_on_a_cluster_that_loses_a_worker_are_those_of_threads(cluster, params):
    workers, steps = cluster.add_workers(2), itertools.count()
    rng = np.random.default_rng(0)
    data = dataset(np.where(rng.random((1500, 20)) < 0.1, np.nan, rng.normal(size=(1500, 20))))
    analysis = bq.analysis("correlation", between="genes", **params)

    def display(task, total):
        return nullcontext(lambda: next(steps) == 2 and kill(workers[0]))

    on_dask = bq.analyse(data, analysis, scheduler=cluster.address, progress=display)
    assert len(cluster.client.nthreads()) == 1
    for name, table in bq.analyse(data, analysis).tables.items():
        pd.testing.assert_frame_equal(on_dask.tables[name], table, check_exact=True)
