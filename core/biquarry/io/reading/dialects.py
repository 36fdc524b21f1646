"""Three ways of writing a table that Arrow's parser does not know, rewritten as plain CSV."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from biquarry.io.reading.layout import COMMENT_MARKS
from biquarry.io.reading.numbers import NUMBER_LIKE

Rewrite = Callable[[str], str]
_FIELD = re.compile(r'"[^"]*"|\S+')


def of_aligned_columns(lines: Sequence[str]) -> Rewrite | None:
    """For columns that are padded with spaces, as R and pandas print them, a change to tabs."""
    rows = _rows(lines)
    body = rows[len(rows) // 2 :]
    if any("\t" in row for row in body) or not any(re.search(r"^ |  ", row) for row in body):
        return None
    fields = [_FIELD.findall(row) for row in body]
    n_numbers = (sum(bool(NUMBER_LIKE.fullmatch(field)) for field in row) for row in fields)
    is_spaced = not any(re.search("[,;|] | [,;|]", row) for row in body)
    is_aligned = len({*map(len, fields)}) == 1 and is_spaced and sum(n_numbers) >= len(body)
    return (lambda line: "\t".join(_FIELD.findall(line)) + "\n") if is_aligned else None


def of_quotes(delimiter: str, width: int) -> Rewrite:
    r"""R's \" becomes "", and a lone quote in a full row of tab-separated text becomes text."""
    edge = re.escape(delimiter)
    escaped = re.compile(rf'(?<![^{edge}])"((?:\\"|[^"\n])*)"(?![^{edge}\n])')
    lone = re.compile(r'(?<![^\t])"([^"\t\n]*)(?![^\t\n])')
    return partial(_requoted, escaped, lone if delimiter == "\t" else None, width)


def has_lone_quote(lines: Sequence[str]) -> bool:
    """Whether tab-separated lines are all full rows, although a quote is left open in one."""
    rows = _rows(lines)
    is_open = any(re.search(r'(^|\t)"[^"\t]*\t', row) and row.count('"') % 2 for row in rows)
    return is_open and len({row.count("\t") for row in rows}) == 1


def _requoted(escaped: re.Pattern[str], lone: re.Pattern[str] | None, width: int, line: str) -> str:
    if '\\"' in line:
        line = escaped.sub(lambda field: '"' + field[1].replace('\\"', '""') + '"', line)
    return lone.sub(r'"""\1"', line) if lone and line.count("\t") == width - 1 else line


def _rows(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not line.startswith(COMMENT_MARKS)]
