"""What an experiment does on a Dask cluster's workers and on its scheduler."""

import shutil
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os.path import normpath
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin, get_worker

from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.pool import Pool
from biquarry.harness.execution.steps import Scoring, Step
from biquarry.harness.planning.experiment import Limits
from biquarry.harness.planning.keys import replace_strings
from biquarry.model.dataset import Dataset
from biquarry.plugin.registry import PluginTexts

_SILENT_SECONDS = 15  # A worker's heartbeats are half a second to five seconds apart.
_lock = Lock()


@dataclass(frozen=True)
class Setup:
    """What a worker needs once. `files` has each file's content by its path on the client."""

    files: Mapping[str, bytes]
    plugins: PluginTexts
    threads: int
    limits: Limits


class Lack(NamedTuple):
    """A worker's answer that it does not hold the data, and perhaps not the Setup either."""

    worker: str
    setup: bool


class ExperimentPlugin(WorkerPlugin):  # type: ignore[misc]
    """An experiment's files, latest data and sandboxes on one Dask worker."""

    def __init__(self, setup: Setup, worker: Worker) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="biquarry-", dir=worker.local_directory))
        self._worker_paths = {
            path: str(self._local_copy(Path(path), content))
            for path, content in setup.files.items()
        }
        plugins = {self._place_of(path): text for path, text in setup.plugins.items()}
        self._pool = Pool(plugins, setup.threads, setup.limits)
        self._data: dict[str, Dataset] = {}
        self._n_kept = worker.state.nthreads + 1

    def teardown(self, worker: Worker) -> None:
        self._pool.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def held(self, key: str, data: Dataset | None) -> Dataset | None:
        """The data of this key, if they are given or held. The least recently used are dropped."""
        if data := self._data.pop(key, data):
            self._data = dict([*self._data.items(), (key, data)][-self._n_kept :])
        return data

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """Do a step with this worker's copies of the files. Its result names the client's paths."""
        step = replace(step, params=replace_strings(step.params, self._worker_paths))
        if isinstance(step, Scoring):
            step = _with_paths(step, self._worker_paths)
        else:
            step = replace(step, preparing=replace_strings(step.preparing, self._worker_paths))
        client_paths = {here: there for there, here in self._worker_paths.items()}
        return _with_paths(self._pool.perform(step, key, data), client_paths)

    def _place_of(self, path: Path) -> Path:
        """Copies keep their places among each other, so that a script finds its modules."""
        return self._folder / path.relative_to(path.anchor)

    def _local_copy(self, path: Path, content: bytes) -> Path:
        if shutil.which(path) and not path.suffix[1:].isalpha() and path.read_bytes() == content:
            return path  # An installed program may need the files around it, so it is not copied.
        copy = self._place_of(Path(normpath(path)))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        copy.chmod(0o700)  # The file may be a script that a miner executes.
        return copy


class CleanupPlugin(SchedulerPlugin):  # type: ignore[misc]
    """Removes a client's plugins when it disconnects, whether it has finished or was killed.

    Dask would otherwise let its running tasks go on. Both plugins have the client's id as their
    name.
    """

    idempotent = True

    def __init__(self, client: str) -> None:
        self._client = client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(client)
            removal = {"op": "plugin-remove", "name": client}
            scheduler.loop.add_callback(scheduler.broadcast, msg=removal, on_error="ignore")


def perform(
    client: str, step: Step, key: str, data: Dataset | None = None, setup: Setup | None = None
) -> Outcome | Lack:
    """The Dask task for one step of this client's experiment."""
    worker = get_worker()
    with _lock:
        if setup and client not in worker.plugins:
            worker.plugins[client] = ExperimentPlugin(setup, worker)
        plugin: ExperimentPlugin | None = worker.plugins.get(client)
        data = plugin.held(key, data) if plugin else None
    return plugin.perform(step, key, data) if plugin and data else Lack(worker.address, not plugin)


def responsive_workers(dask_scheduler: Scheduler, task: str | None = None) -> list[str]:
    """On the scheduler: the workers that answer, or those of them that have or may get a task."""
    now, workers = time.time(), dask_scheduler.workers
    found = [name for name, worker in workers.items() if now - worker.last_seen < _SILENT_SECONDS]
    if (state := dask_scheduler.tasks.get(task)) is None:
        return found
    own = [state.processing_on.address] if state.processing_on else state.worker_restrictions
    return [name for name in found if not own or name in own]


def _with_paths[WithResult: (Scoring, Outcome)](
    holder: WithResult, paths: Mapping[str, str]
) -> WithResult:
    """A copy in which the result's record has the given paths replaced."""
    if holder.result is None:
        return holder
    record = replace_strings(holder.result.record, paths)
    return replace(holder, result=replace(holder.result, record=record))
