"""Doing steps on a Dask cluster. Everything that they need is sent, so no disk has to be shared."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import Any

from distributed import Client, KilledWorker

from biquarry.harness.execution.dask_plugins import CleanupPlugin, ExperimentPlugin, perform
from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.steps import Step
from biquarry.harness.planning.experiment import Limits
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.plugin.registry import PluginTexts

_ATTEMPTS = 4
_FIRST_WORKER_SECONDS = 600  # A batch queue may take this long to start the first worker.


class Cluster:
    """Submits each step as a Dask task, which does it in a sandbox on the task's worker."""

    def __init__(
        self,
        address: str,
        plugins: PluginTexts,
        files: Sequence[Path],
        threads: int,
        limits: Limits,
    ) -> None:
        contents = {str(path): path.read_bytes() for path in files if path.is_file()}
        self._plugin = ExperimentPlugin(contents, plugins, threads, limits)
        try:
            self._client = Client(address, set_as_default=False, timeout=10)
            self._client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"There is no Dask cluster with workers at {address}: {error}"
            ) from None
        self.n_slots = max(sum(self._client.nthreads().values()) // threads, 1)
        self._sent: dict[str, Any] = {}
        self._lock, self._closed = Lock(), Event()

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """Do a step. It is sent again if its worker, or the worker that held its data, is lost."""
        task = partial(perform, self._client.id, step, key)
        for _ in range(_ATTEMPTS):
            try:
                future = self._client.submit(task, self._send(key, data), pure=False)
                outcome: Outcome = future.result()
                return outcome
            except (CancelledError, KilledWorker, OSError):
                if self._closed.is_set():
                    raise CancelledError from None
                with self._lock:
                    self._sent.clear()
        raise OSError(f"The cluster lost a run {_ATTEMPTS} times. Run again to resume.")

    def close(self) -> None:
        """Disconnect, upon which the scheduler ends this experiment's steps on all workers."""
        self._closed.set()
        self._client.close()

    def _send(self, key: str, data: Dataset) -> Any:
        """The future of the cluster's copy of the data. The least recently used are released."""
        with self._lock:
            if not self._sent:  # This is the first step, or the connection may have been lost.
                self._client.register_plugin(CleanupPlugin(self._client.id), self._client.id)
                self._client.register_plugin(self._plugin, self._client.id)
            self._sent[key] = self._sent.pop(key, None) or self._client.scatter(data, hash=False)
            if len(self._sent) > 2 * self.n_slots + 1:
                del self._sent[next(iter(self._sent))]
            return self._sent[key]
