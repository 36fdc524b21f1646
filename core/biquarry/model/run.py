"""What a plugin may use while it runs: random numbers, threads and progress."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from contextvars import copy_context

import numpy as np

from biquarry.model.errors import InputError

Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


def no_display(task: str, total: int | None) -> AbstractContextManager[Advance]:
    """Show no progress."""
    return nullcontext(lambda: None)


class Run:
    """The random numbers, threads and progress display that a plugin gets for one run.

    Parameters
    ----------
    seed : int, default 0
        The seed of `rng`. It must not be negative.
    threads : int, optional
        How many threads `map` and `each` use. The default is one for each usable core.
    display : callable, optional
        Shows progress. It is called with a label and a total, and returns a context manager as
        `progress` does. By default, nothing is shown.
    scheduler : str, optional
        The address of a Dask cluster, for an analysis that can work on one.

    Attributes
    ----------
    rng : numpy.random.Generator
        The generator from which a plugin must draw all its random numbers.

    Examples
    --------
    >>> run = bq.Run(seed=1, threads=2)
    >>> run.rng.random() == bq.Run(seed=1).rng.random()
    True
    """

    def __init__(
        self,
        seed: int = 0,
        threads: int | None = None,
        display: Display = no_display,
        scheduler: str | None = None,
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        if threads is not None and threads < 1:
            raise InputError(f"The number of threads must be 1 or more, not {threads!r}.")
        self.seed = int(seed)
        self.rng = np.random.default_rng(seed)
        self.threads = threads or _usable_cores()
        self.display = display
        self.scheduler = scheduler

    def progress(self, task: str, total: int | None = None) -> AbstractContextManager[Advance]:
        """Show a progress bar for the length of a `with` block.

        Parameters
        ----------
        task : str
            The label of the bar.
        total : int, optional
            The number of steps, if it is known.

        Returns
        -------
        context manager
            It gives a function to call after each step.

        Examples
        --------
        >>> with bq.Run().progress("Permutations", 100) as advance:
        ...     for _ in range(100):
        ...         advance()
        """
        return self.display(task, total)

    def map[Item, Outcome](
        self, work: Callable[[Item], Outcome], items: Sequence[Item], task: str = "Working"
    ) -> Iterator[Outcome]:
        """Apply a function to each item on all threads, and yield the outcomes in order.

        The threads work only a few items ahead, so little is wasted if the caller stops early.

        Parameters
        ----------
        work : callable
            The function. Keep each call short, so that Ctrl-C takes effect at once. It must not use
            `rng`, or the outcomes would depend on the number of threads.
        items : sequence
            The arguments, one for each call.
        task : str, default "Working"
            The label of the progress bar.

        Yields
        ------
        object
            `work(item)` for each item.

        Examples
        --------
        >>> list(bq.Run(threads=2).map(len, ["TP53", "MYC", "BRCA1"]))
        [4, 3, 5]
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
        """Call a function on consecutive slices on all threads, to fill arrays in place.

        Parameters
        ----------
        work : callable
            It takes a slice. As for `map`, keep each call short, and do not use `rng` in it.
        n_items : int
            The slices together cover `range(n_items)`.
        size : int
            The length of each slice. The last may be shorter.
        task : str, default "Working"
            The label of the progress bar.

        Examples
        --------
        >>> values, sums = np.arange(6).reshape(3, 2), np.zeros(3)
        >>> def add_up(rows):
        ...     sums[rows] = values[rows].sum(axis=1)
        >>> bq.Run().each(add_up, n_items=3, size=2)
        >>> sums
        array([1., 5., 9.])
        """
        size = max(size, 1)
        slices = [slice(at, min(at + size, n_items)) for at in range(0, n_items, size)]
        deque(self.map(work, slices, task), maxlen=0)


def _on_threads[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], threads: int
) -> Generator[Outcome]:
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
