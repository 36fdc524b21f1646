"""Worker processes on this machine."""

from queue import Empty, LifoQueue
from threading import Event
from typing import Protocol

from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.sandbox import Sandbox
from biquarry.harness.execution.steps import Step
from biquarry.harness.planning.experiment import Limits
from biquarry.model.dataset import Dataset
from biquarry.plugin.registry import PluginTexts


class Workers(Protocol):
    """A place to do steps: this machine or a cluster. Several threads may use it at once."""

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        """Do a step on the data. Equal values of `key` mean equal data."""

    def close(self) -> None:
        """Cancel what is under way, and end all workers."""


class Pool:
    """Gives each step an idle sandbox, and starts a new one only if all are busy."""

    def __init__(self, plugins: PluginTexts, threads: int, limits: Limits) -> None:
        self._stop = Event()
        self._settings = plugins, threads, limits, self._stop
        self._idle: LifoQueue[Sandbox] = LifoQueue()

    def perform(self, step: Step, key: str, data: Dataset) -> Outcome:
        try:
            sandbox = self._idle.get_nowait()
        except Empty:
            sandbox = Sandbox(*self._settings)
        try:
            return sandbox.perform(step, key, data)
        finally:
            self._idle.put(sandbox)
            if self._stop.is_set():
                self.close()

    def close(self) -> None:
        self._stop.set()
        while True:
            try:
                self._idle.get_nowait().close()
            except Empty:
                return
