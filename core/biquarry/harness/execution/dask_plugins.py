"""The Dask plugins that set up an experiment on a cluster's workers, and remove it again."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin, get_worker

from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.pool import Pool
from biquarry.harness.execution.steps import Scoring, Step
from biquarry.harness.planning.experiment import Limits
from biquarry.harness.planning.keys import replace_strings
from biquarry.model.dataset import Dataset
from biquarry.plugin.registry import PluginTexts

_WithResult = TypeVar("_WithResult", Scoring, Outcome)


class ExperimentPlugin(WorkerPlugin):  # type: ignore[misc]
    """Gives each Dask worker, also one that joins later, an experiment's files and sandboxes.

    `files` has the content of each file that a parameter names, by its path on the client.
    """

    idempotent = True  # Registering it again does not interrupt the steps that are under way.

    def __init__(
        self, files: Mapping[str, bytes], plugins: PluginTexts, threads: int, limits: Limits
    ) -> None:
        self._files, self._pool_settings = files, (plugins, threads, limits)

    def setup(self, worker: Worker) -> None:
        self._pool = Pool(*self._pool_settings)
        self._folder = Path(tempfile.mkdtemp(prefix="biquarry-", dir=worker.local_directory))
        self._worker_paths = {
            path: str(self._local_copy(Path(path), content, number))
            for number, (path, content) in enumerate(self._files.items())
        }

    def teardown(self, worker: Worker) -> None:
        self._pool.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """Do a step with this worker's copies of the files. Its result names the client's paths."""
        step = replace(step, params=replace_strings(step.params, self._worker_paths))
        if isinstance(step, Scoring):
            step = _with_paths(step, self._worker_paths)
        else:
            step = replace(step, preparing=replace_strings(step.preparing, self._worker_paths))
        client_paths = {here: there for there, here in self._worker_paths.items()}
        return _with_paths(self._pool.perform(step, key, data), client_paths)

    def _local_copy(self, path: Path, content: bytes, number: int) -> Path:
        if shutil.which(path) and path.read_bytes() == content:
            return path  # An installed program may need the files around it, so it is not copied.
        copy = self._folder / str(number) / path.name
        copy.parent.mkdir()
        copy.write_bytes(content)
        copy.chmod(0o700)  # The file may be a script that a miner executes.
        return copy


class CleanupPlugin(SchedulerPlugin):  # type: ignore[misc]
    """Removes a client's plugins when it disconnects, whether it has finished or was killed.

    Dask would otherwise keep a worker plugin, and let its running tasks go on. Both plugins must be
    registered under the client's id.
    """

    idempotent = True

    def __init__(self, client: str) -> None:
        self._client = client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(client)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, client)


def perform(client: str, step: Step, key: str, data: Dataset) -> Outcome:
    """The Dask task for one step of this client's experiment."""
    plugin: ExperimentPlugin = get_worker().plugins[client]
    return plugin.perform(step, key, data)


def _with_paths(holder: _WithResult, paths: Mapping[str, str]) -> _WithResult:
    """A copy in which the result's record has the given paths replaced."""
    if holder.result is None:
        return holder
    record = replace_strings(holder.result.record, paths)
    return replace(holder, result=replace(holder.result, record=record))
