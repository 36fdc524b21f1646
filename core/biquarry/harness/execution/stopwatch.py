"""A worker's stopwatch. It lives in a mapped file, so it can be read while the worker hangs."""

import builtins
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

_PID, _STARTED, _PAUSED, _COMPILING = range(4)
_LONGEST_PAUSE = 600.0  # an import can hang too


class Stopwatch:
    """Times a step without the time that goes into importing, loading and compiling code."""

    def __init__(self, path: Path) -> None:
        self._cells = np.asarray(np.memmap(path, float, "r+" if path.exists() else "w+", shape=4))
        self._lock, self._pauses = RLock(), 0

    @property
    def pid(self) -> int:
        """The worker's process, or 0 until it has started."""
        return int(self._cells[_PID])

    @property
    def has_compiled(self) -> bool:
        return bool(self._cells[_COMPILING])

    @property
    def seconds(self) -> float:
        """How long the current step has taken, or 0 between steps."""
        now = time.monotonic()
        paused = self._cells[_PAUSED]
        started = self._cells[_STARTED]
        until = max(paused, now - _LONGEST_PAUSE) if paused else now
        return float(until - started) if started else 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        self._cells[_STARTED] = time.monotonic()
        try:
            yield
        finally:
            self._cells[_STARTED] = 0

    def attach(self) -> None:
        """Time this process: from now on, its imports and numba's work pause the watch."""
        from numba.core import event

        watch, plain_import = self, builtins.__import__

        class Loading(event.Listener):  # type: ignore[misc]
            def on_start(self, started: Any) -> None:
                watch._pause()
                if started.kind == "numba:compile":
                    watch._cells[_COMPILING] = 1

            def on_end(self, ended: Any) -> None:
                watch._resume()

        def paused_import(*args: Any, **kwargs: Any) -> Any:
            self._pause()
            try:
                return plain_import(*args, **kwargs)
            finally:
                self._resume()

        for kind in ("numba:compiler_lock", "numba:compile"):
            event.register(kind, Loading())
        builtins.__import__ = paused_import
        self._cells[:] = os.getpid(), 0, 0, 0

    def _pause(self) -> None:
        with self._lock:
            self._pauses += 1
            if self._pauses == 1:
                self._cells[_PAUSED] = time.monotonic()

    def _resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if self._pauses == 0:
                if self._cells[_STARTED]:
                    self._cells[_STARTED] += time.monotonic() - self._cells[_PAUSED]
                self._cells[_PAUSED] = 0
