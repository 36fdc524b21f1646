"""Measuring and killing a process together with its descendants."""

import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil


def descendants(pid: int) -> list[psutil.Process]:
    """The living processes that `pid` has started, and that those have started."""
    with suppress(psutil.Error):
        return [child for child in psutil.Process(pid).children(True) if is_alive(child.pid)]
    return []


def is_alive(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def resident_bytes(processes: list[psutil.Process]) -> int:
    """Forked processes share pages, so where the system can tell, each counts for its share."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            is_shared = len(processes) > 1 and sys.platform == "linux"
            total += process.memory_full_info().pss if is_shared else process.memory_info().rss
    return total


def kill_group(leader: int, strays: list[psutil.Process]) -> None:
    """End a worker's process group, and those of its descendants that have left the group."""
    for process in [*strays, *descendants(leader)]:
        with suppress(psutil.Error):
            process.kill()
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def take_own_peak() -> int:
    """This process's peak memory in bytes since the last call. Outside Linux, its present use."""
    with suppress(OSError):
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        Path("/proc/self/clear_refs").write_text("5")
        return int(peak) * 1024
    return resident_bytes([psutil.Process()])
