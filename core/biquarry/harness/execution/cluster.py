"""Doing steps on a Dask cluster. Everything that they need is sent, so no disk has to be shared.

No call waits for all workers, and none fetches from another, so a frozen worker holds up nothing
but its own step, which is then sent elsewhere.
"""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from threading import Event

from distributed import KilledWorker

from biquarry.harness.execution.dask_plugins import (
    CleanupPlugin,
    Lack,
    Setup,
    perform,
    responsive_workers,
)
from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.steps import Step
from biquarry.harness.planning.experiment import Limits
from biquarry.kit.scheduler import connected
from biquarry.model.dataset import Dataset
from biquarry.plugin.imports import imported_files
from biquarry.plugin.registry import PluginTexts

_ATTEMPTS = 4
_POLL_SECONDS = 2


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
        helpers = [file for path, text in plugins.items() for file in imported_files(path, text)]
        contents = {str(path): path.read_bytes() for path in [*files, *helpers] if path.is_file()}
        self._setup = Setup(contents, plugins, threads, limits)
        self._client = connected(address)
        self.n_slots = max(sum(self._client.nthreads().values()) // threads, 1)
        self._closed = Event()
        self._clean_up_later()

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """Do a step. It is sent again if its worker is lost or stops answering."""
        task = partial(perform, self._client.id, step, key)
        for attempt in range(_ATTEMPTS):
            try:
                if attempt:  # The connection may have been lost.
                    self._clean_up_later()
                answer = self._answer(task, self._client.run_on_scheduler(responsive_workers))
                while isinstance(answer, Lack):
                    sent = partial(task, data=data, setup=self._setup if answer.setup else None)
                    answer = self._answer(sent, [answer.worker])
                return answer
            except CancelledError, KilledWorker, OSError:
                if self._closed.is_set():
                    raise CancelledError from None
        raise OSError(f"The cluster lost a run {_ATTEMPTS} times. Run again to resume.")

    def close(self) -> None:
        """Disconnect, upon which the scheduler ends this experiment's steps on all workers."""
        self._closed.set()
        self._client.close()

    def _clean_up_later(self) -> None:
        self._client.register_plugin(CleanupPlugin(self._client.id), self._client.id)

    def _answer(self, task: partial[Outcome | Lack], workers: list[str]) -> Outcome | Lack:
        """Run a task on one of these workers, or on the first that joins if there are none."""
        future = self._client.submit(task, pure=False, workers=workers or None)
        while True:
            try:
                future.exception(_POLL_SECONDS)
            except TimeoutError:
                if self._closed.is_set() or not self._is_in_good_hands(future.key):
                    future.release()
                    raise CancelledError from None
            else:
                answer: Outcome | Lack = future.result()
                return answer

    def _is_in_good_hands(self, key: str) -> bool:
        """Whether a worker that answers has the task or may get it, or no worker answers."""
        ask = partial(self._client.run_on_scheduler, responsive_workers)
        return bool(ask(task=key)) or not ask()
