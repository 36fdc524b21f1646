"""A worker's stopwatch. It is kept in a memory-mapped file, and can be read while a step hangs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

# The file holds four numbers. The two times are 0 while the watch is not running or not paused.
_PID, _STARTED, _PAUSED, _HAS_COMPILED = range(4)
_LONGEST_PAUSE = 600.0  # The compiler can hang too, so a pause counts beyond this many seconds.


class Stopwatch:
    """Times a step, without the time that numba takes to compile kernels or load cached ones."""

    def __init__(self, path: Path) -> None:
        self._shared = np.asarray(np.memmap(path, float, "r+" if path.exists() else "w+", shape=4))
        self._lock, self._pauses = RLock(), 0

    @property
    def pid(self) -> int:
        """The worker's process id, or 0 until it has started."""
        return int(self._shared[_PID])

    @property
    def has_compiled(self) -> bool:
        return bool(self._shared[_HAS_COMPILED])

    @property
    def seconds(self) -> float:
        """How long the current step has taken, or 0 between steps."""
        now = time.monotonic()
        paused = self._shared[_PAUSED]
        started = self._shared[_STARTED]
        until = max(paused, now - _LONGEST_PAUSE) if paused else now
        return float(until - started) if started else 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        self._shared[_STARTED] = time.monotonic()
        try:
            yield
        finally:
            self._shared[_STARTED] = 0

    def attach(self) -> None:
        """Time the calling process. From now on, numba's events pause the watch."""
        from numba.core import event

        watch = self

        class Pausing(event.Listener):  # type: ignore[misc]
            def on_start(self, started: Any) -> None:
                watch._pause()
                if started.kind == "numba:compile":
                    watch._shared[_HAS_COMPILED] = 1

            def on_end(self, ended: Any) -> None:
                watch._resume()

        for kind in ("numba:compiler_lock", "numba:compile"):
            event.register(kind, Pausing())
        self._shared[:] = os.getpid(), 0, 0, 0

    def _pause(self) -> None:
        with self._lock:
            self._pauses += 1
            if self._pauses == 1:
                self._shared[_PAUSED] = time.monotonic()

    def _resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if self._pauses == 0:
                if self._shared[_STARTED]:
                    self._shared[_STARTED] += time.monotonic() - self._shared[_PAUSED]
                self._shared[_PAUSED] = 0
