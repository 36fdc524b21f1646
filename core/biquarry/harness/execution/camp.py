"""What runs on a Dask worker: an experiment's files and sandboxes, held on a lease."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Lock, Thread
from typing import TypeVar

from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.pool import Pool
from biquarry.harness.execution.steps import Scoring, Step
from biquarry.harness.planning.experiment import Limits
from biquarry.harness.planning.keys import replace_strings
from biquarry.model.dataset import Dataset
from biquarry.plugin.registry import PluginTexts

_Holder = TypeVar("_Holder", Scoring, Outcome)
LEASE = 20  # seconds without a sign of the harness, after which a worker ends its runs


@dataclass(frozen=True)
class Luggage:
    """What every step of one experiment needs: its plugin files, and those that parameters name."""

    token: str
    files: Mapping[str, bytes]
    plugins: PluginTexts
    threads: int
    limits: Limits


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
        while self.renewed.wait(LEASE):
            self.renewed.clear()
        leave(token)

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


def perform(step: Step, key: str, luggage: Luggage, data: Dataset) -> Outcome:
    with _camps_lock:
        camp = _camps.get(luggage.token) or _camps.setdefault(luggage.token, _Camp(luggage))
    step = replace(step, params=replace_strings(step.params, camp.places))
    if isinstance(step, Scoring):
        step = _with_record_moved(step, camp.places)
    home = {place: path for path, place in camp.places.items()}
    return _with_record_moved(camp.pool.perform(step, key, data), home)


def renew(token: str) -> None:
    if camp := _camps.get(token):
        camp.renewed.set()


def leave(token: str) -> None:
    if camp := _camps.pop(token, None):
        camp.pool.close()
        shutil.rmtree(camp.folder, ignore_errors=True)


def _with_record_moved(holder: _Holder, places: Mapping[str, str]) -> _Holder:
    if holder.result is None:
        return holder
    record = replace_strings(holder.result.record, places)
    return replace(holder, result=replace(holder.result, record=record))
