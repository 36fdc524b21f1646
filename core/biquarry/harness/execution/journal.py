"""The log of finished steps in an experiment's folder, from which the experiment resumes."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO

from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.planning.experiment import Limits
from biquarry.io.folder import STAGING
from biquarry.model.errors import InputError

RUNS = "runs"
_NAME = ".biquarry.journal"
_KEPT = ("status", "message", "values", "seconds", "peak_mb", "warnings", "stamp", "size")


class Journal:
    """A file with a line for each finished step: its cache key, and its outcome as JSON.

    A last line without a newline was interrupted, and is dropped. Without `file`, which is the
    journal opened for appending, nothing is written.
    """

    def __init__(self, folder: Path, limits: Limits, file: BinaryIO | None = None) -> None:
        self._limits, self._file, self._lock = limits, file, Lock()
        path = folder / RUNS / _NAME
        *lines, unfinished = (path.read_bytes() if path.exists() else b"").split(b"\n")
        self._lines = {
            key.decode(errors="replace"): text
            for key, _, text in (x.partition(b" ") for x in lines)
        }
        if file and unfinished:
            file.truncate(path.stat().st_size - len(unfinished))

    def look_up(self, key: str) -> Any:
        """The value last written under a key, or None."""
        try:
            return json.loads(self._lines[key])
        except KeyError, ValueError:
            return None

    def write(self, key: str, value: Any) -> None:
        if self._file:
            text = json.dumps(value).encode()
            with self._lock:
                self._file.write(b"%s %s\n" % (key.encode(), text))
                self._file.flush()
                self._lines[key] = text

    def recall(self, key: str) -> Outcome | None:
        """The recorded outcome of a step, or None if none holds under the present limits."""
        if (entry := self.look_up(key)) is None:
            return None
        outcome = Outcome(**{name: entry[name] for name in _KEPT})
        if outcome.status in ("timeout", "memory"):
            return outcome if entry["limits"] == self._bounds else None
        return outcome if outcome.under(self._limits) is outcome else None

    def record(self, key: str, outcome: Outcome) -> None:
        """Record an outcome. Errors are left out, since their cause may be gone next time."""
        if outcome.status != "error":
            entry = {name: getattr(outcome, name) for name in _KEPT}
            self.write(key, entry | {"limits": self._bounds})

    @property
    def _bounds(self) -> list[float | None]:
        return [self._limits.seconds, self._limits.memory]


@contextmanager
def opened(folder: Path, limits: Limits) -> Iterator[Journal]:
    """Lock the folder, remove the files of interrupted writes, and yield its journal."""
    from filelock import FileLock, Timeout

    (folder / RUNS).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / RUNS / ".biquarry.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another experiment is running in {folder}. Wait for it, or choose another folder."
        ) from None
    with held, (folder / RUNS / _NAME).open("ab") as file:
        for leftover in [*folder.glob(f"{STAGING}*"), *(folder / RUNS).glob(f"{STAGING}*")]:
            shutil.rmtree(leftover, ignore_errors=True)
        yield Journal(folder, limits, file)
