"""The one way to compile a kernel. Import a module of kernels only where it is about to run."""

import logging
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from biquarry.model.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

# These flags let sums and comparisons vectorise. They assume no NaN: encode missing values first.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"nnan", "nsz", "reassoc"}}


def kernel(function: Function) -> Function:
    """Compile a function on plain arrays without NaN. It is cached on disk and frees the GIL."""
    # The cache imports a kernel's module by name, and a plugin file's name does not last.
    is_importable = "__source__" not in function.__globals__
    try:
        return cast(Function, _numba().njit(cache=is_importable, **_OPTIONS)(function))
    except RuntimeError:  # no folder can be written, as in a read-only container
        return cast(Function, _numba().njit(**_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a helper into its callers. Keep it in their file: the cache watches only that."""
    return cast(Function, _numba().njit(forceinline=True, **_OPTIONS)(function))


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            announce_compiling()

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return numba


@cache
def announce_compiling() -> None:
    logging.getLogger("biquarry").info("Compiling kernels. This happens once; later runs skip it.")


def single_threaded() -> AbstractContextManager[object]:
    """Keep loaded BLAS and OpenMP libraries to one thread, so that no sum depends on the cores.

    `Run.map` is then the way to use more.
    """
    from threadpoolctl import threadpool_limits

    limited: AbstractContextManager[object] = threadpool_limits(1)
    return limited
