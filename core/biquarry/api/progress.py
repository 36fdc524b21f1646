"""Progress bars on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from rich.console import Console

from biquarry.model.run import Advance, Display, no_display

stderr = Console(stderr=True)


class Bars:
    """A Display with a bar for each open task. The bars leave no trace when the last one ends."""

    def __init__(self, console: Console) -> None:
        from rich import progress

        self._lock = Lock()
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
        )

    @contextmanager
    def __call__(self, task: str, total: int | None) -> Iterator[Advance]:
        with self._lock:
            self._bars.start()
            bar = self._bars.add_task(task, total=total)
        try:
            yield lambda: self._bars.advance(bar)
        finally:
            with self._lock:
                self._bars.remove_task(bar)
                if not self._bars.tasks:
                    self._bars.stop()


def display_for(progress: bool | Display) -> Display:
    """Bars if asked for and someone is there to see them, or the caller's own display."""
    if not isinstance(progress, bool):
        return progress
    return Bars(stderr) if progress and (stderr.is_terminal or stderr.is_jupyter) else no_display
