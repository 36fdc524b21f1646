"""Worker processes on a Dask cluster. Everything that they need is sent, so no disk is shared."""

import shutil
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, TypeVar

from biquarry.harness.experiment import Limits
from biquarry.harness.keys import with_texts
from biquarry.harness.pool import Pool
from biquarry.harness.steps import Outcome, Scoring, Step
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.plugin.registry import PluginTexts

_Holder = TypeVar("_Holder", Scoring, Outcome)
_ATTEMPTS = 4
_LEASE = 20  # seconds without a sign of the harness, after which a worker ends its runs
_PATIENCE = 600  # seconds to wait for a first worker, which a batch queue may still be starting


@dataclass(frozen=True)
class Luggage:
    """What every step of one experiment needs: its plugin files, and those that parameters name."""

    token: str
    files: Mapping[str, bytes]
    plugins: PluginTexts
    threads: int
    limits: Limits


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
        self._luggage = Luggage(uuid.uuid4().hex, contents, plugins, threads, limits)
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
                task = self._client.submit(partial(_perform, step, key), luggage, held, pure=False)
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
                self._client.run(_leave, self._luggage.token, on_error="ignore")
            self._client.close()

    def _renew_lease(self) -> None:
        while not self._closed.wait(_LEASE / 10):
            with suppress(OSError, RuntimeError, CancelledError):
                self._client.run(_renew, self._luggage.token, on_error="ignore")

    def _held(self, key: str, value: object) -> Any:
        """The cluster's copy of a value. Those not used lately are released."""
        with self._lock:
            self._sent[key] = self._sent.pop(key, None) or self._client.scatter(value, hash=False)
            if len(self._sent) > 2 * self.n_slots + 2:
                del self._sent[next(iter(self._sent))]
            return self._sent[key]


class _Camp:
    """An experiment's files and sandboxes on one Dask worker."""

    def __init__(self, luggage: Luggage) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="biquarry-"))
        self.places = {
            path: str(self._place(Path(path), content, number))
            for number, (path, content) in enumerate(luggage.files.items())
        }
        self.pool = Pool(luggage.plugins, luggage.threads, luggage.limits)
        self.renewed = Event()
        Thread(target=self._end_with_lease, args=(luggage.token,), daemon=True).start()

    def _end_with_lease(self, token: str) -> None:
        while self.renewed.wait(_LEASE):
            self.renewed.clear()
        _leave(token)

    def _place(self, path: Path, content: bytes, number: int) -> Path:
        if shutil.which(path) and path.read_bytes() == content:
            return path  # an installed program, which needs the files around it
        copy = self.folder / str(number) / path.name
        copy.parent.mkdir()
        copy.write_bytes(content)
        copy.chmod(0o700)  # it may be a script
        return copy


_camps: dict[str, _Camp] = {}
_camps_lock = Lock()


def _perform(step: Step, key: str, luggage: Luggage, data: Dataset) -> Outcome:
    with _camps_lock:
        camp = _camps.get(luggage.token) or _camps.setdefault(luggage.token, _Camp(luggage))
    step = replace(step, params=with_texts(step.params, camp.places))
    if isinstance(step, Scoring):
        step = _with_record_moved(step, camp.places)
    home = {place: path for path, place in camp.places.items()}
    return _with_record_moved(camp.pool.perform(step, key, data), home)


def _renew(token: str) -> None:
    if camp := _camps.get(token):
        camp.renewed.set()


def _leave(token: str) -> None:
    if camp := _camps.pop(token, None):
        camp.pool.close()
        shutil.rmtree(camp.folder, ignore_errors=True)


def _with_record_moved(holder: _Holder, places: Mapping[str, str]) -> _Holder:
    if holder.result is None:
        return holder
    record = with_texts(holder.result.record, places)
    return replace(holder, result=replace(holder.result, record=record))
