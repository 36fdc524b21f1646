"""What a plugin may use while it runs: random numbers, threads and progress."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from contextvars import copy_context
from typing import TypeVar

import numpy as np

from biquarry.model.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


def no_display(task: str, total: int | None) -> AbstractContextManager[Advance]:
    """Show no progress."""
    return nullcontext(lambda: None)


class Run:
    """One run's seed, random generator, thread count and progress display."""

    def __init__(
        self, seed: int = 0, threads: int | None = None, display: Display = no_display
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        if threads is not None and threads < 1:
            raise InputError(f"The number of threads must be 1 or more, not {threads!r}.")
        self.seed = int(seed)
        self.rng = np.random.default_rng(seed)
        self.threads = threads or _usable_cores()
        self.display = display

    def progress(self, task: str, total: int | None = None) -> AbstractContextManager[Advance]:
        """A progress bar: `with run.progress("Seeds", 100) as advance: ...; advance()`."""
        return self.display(task, total)

    def map(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], task: str = "Working"
    ) -> Iterator[Outcome]:
        """Yield `work(item)` for each item, in order, working a little ahead on all threads.

        Keep each call short and free of `rng`: then Ctrl-C answers at once, and the outcomes do
        not depend on the number of threads.
        """
        if self.threads == 1 or len(items) < 2:
            outcomes = (work(item) for item in items)
        else:
            outcomes = _on_threads(work, items, self.threads)
        with self.progress(task, len(items)) as advance, closing(outcomes):
            for outcome in outcomes:
                advance()
                yield outcome

    def each(
        self, work: Callable[[slice], object], n_items: int, size: int, task: str = "Working"
    ) -> None:
        """Call `work` on all threads with slices of `size` items, to fill arrays in place."""
        size = max(size, 1)
        slices = [slice(at, min(at + size, n_items)) for at in range(0, n_items, size)]
        deque(self.map(work, slices, task), maxlen=0)


def _on_threads(
    work: Callable[[Item], Outcome], items: Sequence[Item], threads: int
) -> Generator[Outcome, None, None]:
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
