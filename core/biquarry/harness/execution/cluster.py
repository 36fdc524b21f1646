"""Worker processes on a Dask cluster. Everything that they need is sent, so no disk is shared."""

import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from biquarry.harness.execution import camp
from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.steps import Step
from biquarry.harness.planning.experiment import Limits
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.plugin.registry import PluginTexts

_ATTEMPTS = 4
_PATIENCE = 600  # seconds to wait for a first worker, which a batch queue may still be starting


class Cluster:
    """Each step is a Dask task, which hands it to a sandbox on its worker."""

    def __init__(
        self,
        address: str,
        plugins: PluginTexts,
        files: Sequence[Path],
        threads: int,
        limits: Limits,
    ) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask: pip install "biquarry[dask]".') from None
        contents = {str(path): path.read_bytes() for path in files if path.is_file()}
        self._luggage = camp.Luggage(uuid.uuid4().hex, contents, plugins, threads, limits)
        try:
            self._client: Any = Client(address, set_as_default=False, timeout=10)
            self._client.wait_for_workers(1, _PATIENCE)
        except (OSError, ValueError) as error:
            raise InputError(
                f"There is no Dask cluster with workers at {address}: {error}"
            ) from None
        self.n_slots = max(sum(self._client.nthreads().values()) // threads, 1)
        self._sent: dict[str, Any] = {}
        self._lock, self._closed = Lock(), Event()
        Thread(target=self._renew_lease, daemon=True).start()

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """A step whose worker is lost, or whose data were on a lost worker, is sent again."""
        from distributed import KilledWorker

        for _ in range(_ATTEMPTS):
            try:
                luggage, held = self._held("luggage", self._luggage), self._held(key, data)
                task = self._client.submit(
                    partial(camp.perform, step, key), luggage, held, pure=False
                )
                outcome: Outcome = task.result()
                return outcome
            except (CancelledError, KilledWorker, OSError):
                if self._closed.is_set():
                    raise CancelledError from None
                with self._lock:
                    self._sent.clear()
        raise OSError(f"The cluster lost a run {_ATTEMPTS} times. Run again to resume.")

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            with suppress(OSError):
                self._client.run(camp.leave, self._luggage.token, on_error="ignore")
            self._client.close()

    def _renew_lease(self) -> None:
        while not self._closed.wait(camp.LEASE / 10):
            with suppress(OSError, RuntimeError, CancelledError):
                self._client.run(camp.renew, self._luggage.token, on_error="ignore")

    def _held(self, key: str, value: object) -> Any:
        """The cluster's copy of a value. Those not used lately are released."""
        with self._lock:
            self._sent[key] = self._sent.pop(key, None) or self._client.scatter(value, hash=False)
            if len(self._sent) > 2 * self.n_slots + 2:
                del self._sent[next(iter(self._sent))]
            return self._sent[key]
