"""A monitored worker process. A crash or an exceeded limit in it becomes an Outcome."""

import multiprocessing
import re
import shutil
import tempfile
import warnings
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

import psutil

from biquarry.harness.execution import worker
from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.processes import descendants, is_alive, kill_group, resident_bytes
from biquarry.harness.execution.steps import Step
from biquarry.harness.execution.stopwatch import Stopwatch
from biquarry.harness.planning.experiment import Limits
from biquarry.kit.jit import announce_compiling
from biquarry.model.dataset import Dataset
from biquarry.plugin.registry import PluginTexts

_POLL_SECONDS = 0.04  # A worker's time and memory are checked this often.
_THREAD_COUNTS = ["OMP", "OPENBLAS", "MKL", "NUMBA"]


class Sandbox:
    """A loky pool of a single process, so that a crash can be attributed to one step.

    The process is reused until it crashes, exceeds a limit or leaves a child process running.
    """

    def __init__(self, plugins: PluginTexts, threads: int, limits: Limits, stop: Event) -> None:
        self._plugins, self._threads, self._limits, self._stop = plugins, threads, limits, stop
        self._is_open = False

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """Do a step within the limits. Raises CancelledError once `stop` is set."""
        if is_fresh := not self._is_open:
            self._open()
        try:
            # The data are sent only if the worker answers that it does not hold them yet.
            outcome = self._watch(self._pool.submit(worker.perform, step, key, None))
            outcome = outcome or self._watch(self._pool.submit(worker.perform, step, key, data))
        except BaseException:
            self.close()
            raise
        assert outcome is not None
        outcome = outcome.under(self._limits)
        if outcome.status in ("timeout", "memory") or self._needs_replacing():
            self.close()
        if outcome.status == "memory" and not is_fresh:
            # Earlier runs may have left memory in use, so the step gets one try in a new worker.
            return self.perform(step, key, data)
        return outcome

    def close(self) -> None:
        """End the worker and all that it has started."""
        if self._is_open:
            self._is_open = False
            self._kill()
            self._pool.shutdown(kill_workers=True)
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _open(self) -> None:
        from loky import ProcessPoolExecutor

        # A Dask worker is a daemon process, which may not start children lest they outlive it.
        # Ours end with their parent (see worker.start), so that rule can be lifted.
        multiprocessing.current_process().daemon = False
        # loky warns when it replaces a worker whose memory has grown. Here that is harmless.
        warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
        self._scratch = Path(tempfile.mkdtemp(prefix="biquarry-"))
        self._stopwatch = Stopwatch(self._scratch / worker.STOPWATCH)
        self._seen: set[psutil.Process] = set()
        self._has_crashed, self._is_open = False, True
        self._pool = ProcessPoolExecutor(
            1,
            initializer=worker.start,
            initargs=(self._scratch, self._plugins, self._threads),
            env={f"{library}_NUM_THREADS": str(self._threads) for library in _THREAD_COUNTS},
        )

    def _watch(self, future: Future[Outcome | None]) -> Outcome | None:
        """Wait for the step to finish, or to exceed a limit."""
        peak = 0.0
        while not wait([future], _POLL_SECONDS).done:
            if self._stop.is_set():
                raise CancelledError
            peak = max(peak, self._poll())
            so_far = Outcome("ok", seconds=self._stopwatch.seconds, peak_mb=peak)
            if (overrun := so_far.under(self._limits)).status != "ok":
                return overrun
        if fault := future.exception():
            self._has_crashed = True
            return Outcome("error", _cause(fault))
        outcome = future.result()
        return outcome and replace(outcome, peak_mb=max(outcome.peak_mb or 0, peak))

    def _poll(self) -> float:
        """Check on the worker, and return the megabytes that it and its children hold."""
        if self._stopwatch.has_compiled:
            announce_compiling()
        if pid := self._stopwatch.pid:
            self._seen.update(children := descendants(pid))
            # loky does not notice that a worker has died while a child that it forked lives on.
            if not is_alive(pid):
                self._kill()
            with suppress(psutil.Error):
                return round(resident_bytes([psutil.Process(pid), *children]) / 1e6, 1)
        return 0.0

    def _needs_replacing(self) -> bool:
        """Whether it has crashed, or has left a child that would slow down later runs."""
        return self._has_crashed or bool(descendants(self._stopwatch.pid))

    def _kill(self) -> None:
        if self._stopwatch.pid:
            kill_group(self._stopwatch.pid, list(self._seen))


def _cause(fault: BaseException) -> str:
    if code := re.search(r"exit codes of the workers are \{(.+?)\}", str(fault)):
        hint = " The system does that when it is out of memory." * ("SIGKILL" in code[1])
        return f"Its process ended with {code[1]}.{hint}"
    return f"Its process failed: {type(fault).__name__}: {fault}"
