"""What runs inside a worker process."""

import os
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Thread

from biquarry.harness.execution.outcome import Outcome
from biquarry.harness.execution.processes import is_alive, kill_group, take_own_peak
from biquarry.harness.execution.steps import Step
from biquarry.harness.execution.stopwatch import Stopwatch
from biquarry.harness.planning.keys import PluginKeys
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable, PluginError
from biquarry.plugin.registry import PluginTexts, Registry, using

STOPWATCH = "stopwatch"


@dataclass
class _State:
    watch: Stopwatch
    registry: Registry
    threads: int
    data: tuple[str, Dataset] | None = None
    keys: PluginKeys = field(default_factory=PluginKeys)


_state: _State


def start(scratch: Path, plugins: PluginTexts, threads: int) -> None:
    """Set up a new worker process.

    It gets its own process group, so that Ctrl-C reaches only the parent, and so that it can be
    killed together with its children. It kills that group itself if the parent dies.
    """
    global _state
    if sys.platform != "win32":
        os.setsid()
    Thread(target=_end_with, args=(os.getppid(), scratch), daemon=True).start()
    os.dup2(2, 1)  # What plugins print goes to stderr, since stdout is for results.
    tempfile.tempdir = str(scratch)
    watch = Stopwatch(scratch / STOPWATCH)
    watch.attach()
    _state = _State(watch, Registry(plugins), threads)


def perform(step: Step, key: str, data: Dataset | None) -> Outcome | None:
    """Do a step on the data with this key. Return None if they are neither given nor held."""
    if data is not None:
        _state.data = key, data
    if _state.data is None or _state.data[0] != key:
        return None
    take_own_peak()
    with using(_state.registry):
        try:
            code = _state.keys.code(step.plugin())
        except InputError as fault:
            return Outcome("error", str(fault))
        if code != step.code:
            return Outcome("error", code=code)
        with _state.watch.running():
            outcome = _attempt(step, _state.data[1])
            seconds = outcome.seconds or _state.watch.seconds
    peak_mb = round(take_own_peak() / 1e6, 1)
    return replace(outcome, seconds=round(seconds, 4), peak_mb=peak_mb, code=code)


def _attempt(step: Step, data: Dataset) -> Outcome:
    try:
        return step(data, _state.threads, lambda: _state.watch.seconds)
    except NotApplicable as reason:
        return Outcome("skipped", str(reason))
    except MemoryError:
        return Outcome("memory", "It ran out of memory.")
    except (InputError, PluginError) as fault:
        return Outcome("error", str(fault))


def _end_with(parent: int, scratch: Path) -> None:
    while is_alive(parent):
        time.sleep(0.2)
    shutil.rmtree(scratch, ignore_errors=True)
    kill_group(os.getpid(), [])
