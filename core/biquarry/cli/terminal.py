"""What the commands print, and how they end. Users' text is never read as markup."""

import io
import logging
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

import biquarry as bq
from biquarry.api import log
from biquarry.model.errors import InputError, PluginError

stdout = Console(markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    """A line of results, on standard output."""
    stdout.print(message, soft_wrap=True)


def tell(message: str, style: str = "") -> None:
    """A line about the work, on standard error."""
    from biquarry.api.progress import stderr

    stderr.print(Text(message, style), soft_wrap=True)


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A plain table. Columns of numbers align right."""
    from biquarry.model.text import as_text

    listed = list(rows)
    table = Table(box=None, pad_edge=False, show_header=bool(header))
    for place, name in enumerate(header):
        numeric = all(not isinstance(row[place], str) for row in listed)
        table.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        table.add_row(*(cell if isinstance(cell, Text) else Text(as_text(cell)) for cell in row))
    if title:
        stdout.print(f"\n{title}", style="bold", soft_wrap=True)
    stdout.print(table)


def show_evaluation(name: str, evaluation: bq.Evaluation) -> None:
    """An evaluation's summary, or why there is none."""
    if evaluation.skipped:
        say(f"{name} was skipped. {evaluation.skipped}")
        return
    better = {m: way.replace("neither", "") for m, way in evaluation.better.items()}
    rows = [(measure, value, better[measure]) for measure, value in evaluation.summary.items()]
    show_table(name, ["measure", "value", "better"], rows)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def reporting[**Arguments](command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Show the log while a command runs. Bad input ends it with status 2, a failure with 1."""

    @wraps(command)
    def reported(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        from biquarry.api.progress import display_for
        from biquarry.model.sparse import passes_on

        if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a letter of an id
            sys.stdout.reconfigure(errors="backslashreplace")
        teller = _Teller()
        log.setLevel(logging.INFO)
        log.addHandler(teller)
        try:
            threads: Any = kwargs.get("threads")
            with passes_on(bq.Run(0, threads, display_for(True))):
                command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (InputError, PluginError, OSError, MemoryError) as fault:
            if isinstance(fault, PluginError) and fault.__cause__:
                tell("".join(traceback.format_exception(fault.__cause__)))
            tell(f"Error: {str(fault) or 'Out of memory.'}", "red")
            raise typer.Exit(2 if isinstance(fault, InputError) else 1) from None
        finally:
            log.removeHandler(teller)

    return reported
