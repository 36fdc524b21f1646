"""What the controls share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from biquarry import NotApplicable, Run
from biquarry.kit import (
    single_threaded,
)


def chosen_count(asked: int | str, wish: int, most: int, room: int, of: str) -> int:
    """The number asked for, or for "auto" the `wish`, within `most` and the `room` there is."""
    if isinstance(asked, str):
        return max(min(wish, most, room), 1)
    if asked > room:
        raise NotApplicable(f"It was asked for {asked}, and there are only {room} {of}.")
    return asked


@contextmanager
def fitting(run: Run) -> Iterator[int]:
    """Yields a seed. Noise has no components to converge on, so that gives no warning."""
    from sklearn.exceptions import ConvergenceWarning

    with single_threaded(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield int(run.rng.integers(2**31))
