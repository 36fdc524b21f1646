"""The one way to compile a kernel. Import a module of kernels only where it is about to run."""

import logging
import math
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any, cast

import numpy as np

from biquarry.model.arrays import Floats

# These flags let sums and comparisons vectorise. They assume no NaN: encode missing values first.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"nnan", "nsz", "reassoc"}}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function with numba. The code is cached on disk, and releases the GIL.

    Parameters
    ----------
    function : callable
        A function of numbers and plain arrays. The compiler assumes that they hold no NaN.

    Returns
    -------
    callable
        The function, which is compiled at its first call.

    Examples
    --------
    >>> from biquarry import kit
    >>> def total(values):
    ...     return values.sum()
    >>> kit.kernel(total)(np.arange(4.0))
    6.0
    """
    # The cache imports a kernel's module by name, and a plugin file's name does not last.
    is_importable = "__source__" not in function.__globals__
    try:
        return cast(Function, _numba().njit(cache=is_importable, **_OPTIONS)(function))
    except RuntimeError:  # no folder can be written, as in a read-only container
        return cast(Function, _numba().njit(**_OPTIONS)(function))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper into the kernels that call it.

    Keep it in the same file as they are, since numba's cache notices changes only there.

    Parameters
    ----------
    function : callable
        A function of numbers and plain arrays without NaN.

    Returns
    -------
    callable
        The compiled function.

    Examples
    --------
    >>> from biquarry import kit
    >>> @kit.inline
    ... def square(x):
    ...     return x * x
    >>> square(3.0)
    9.0
    """
    return cast(Function, _numba().njit(forceinline=True, **_OPTIONS)(function))


def aligned_zeros(*shape: int) -> Floats:
    """Allocate zeros that start on a 64-byte cache line, where vector instructions are fastest.

    Parameters
    ----------
    *shape : int
        The length of each axis.

    Returns
    -------
    array of float32
        The zeros.

    Examples
    --------
    >>> from biquarry import kit
    >>> zeros = kit.aligned_zeros(2, 32)
    >>> zeros.shape, zeros.ctypes.data % 64
    ((2, 32), 0)
    """
    size = math.prod(shape)
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


@cache
def _numba() -> Any:
    import numba
    from numba.core import bytecode, event

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            announce_compiling()

        def on_end(self, ended: Any) -> None:
            pass

    # numba numbers its symbols from 1 in each process. Code that two processes have cached can then
    # give sort and argsort one name, and the linker keeps only one of them.
    bytecode.FunctionIdentity._unique_ids = iter(partial(secrets.randbits, 62), None)
    event.register("numba:compile", Announcer())
    return numba


@cache
def announce_compiling() -> None:
    logging.getLogger("biquarry").info("Compiling kernels. This happens once; later runs skip it.")


def single_threaded() -> AbstractContextManager[object]:
    """Hold the loaded BLAS and OpenMP libraries to one thread.

    The rounding of their sums then does not depend on the number of cores. Use `Run.map` to work
    on several threads.

    Returns
    -------
    context manager
        The limit ends with its `with` block.

    Examples
    --------
    >>> from biquarry import kit
    >>> with kit.single_threaded():
    ...     print(np.ones(3) @ np.ones(3))
    3.0
    """
    from threadpoolctl import threadpool_limits

    limited: AbstractContextManager[object] = threadpool_limits(1)
    return limited
