"""Parsing numbers with decimal commas, thousands separators and words for missing values."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biquarry.model.errors import InputError

_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NULL!"]
# In a column of text, "none", "null" and "-" may be classes, so only MISSING includes them.
MISSING_TEXT = frozenset(["", "NA", "na", "N/A", "n/a", "NaN", "nan", "<NA>", *_SPREADSHEET_ERRORS])
MISSING = MISSING_TEXT | {"NAN", "-nan", "NULL", "null", "None", "none", "-", "--", ".", "?"}

PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Text that is meant as a number, even if it cannot be read as one: 1,5 or (2.5) or <0.1 or Inf.
NUMBER_LIKE = re.compile(
    r"[-+\u2212(<>~$ ]*([.,]?\d[\d.,'\s]*([eE][-+]?\d+)?|[iI]nf(inity)?)[-%)*]*"
)

Locator = Callable[[int, int], str]


def blank_to_null(column: pa.Array) -> pa.Array:
    """Text with every spelling of a missing value as null."""
    return pc.if_else(pc.is_in(column, pa.array(MISSING)), pa.scalar(None, pa.string()), column)


def parse_numbers(
    columns: Sequence[pa.Array], decimal: str | None, comma_likely: bool, locate: Locator
) -> list[pa.Array]:
    """Columns as doubles, all read with one decimal mark. `locate` describes a (row, column)."""
    texts = {i: blank_to_null(c) for i, c in enumerate(columns) if c.type == pa.string()}
    if decimal != "," and not comma_likely and (plain := _cast(texts)):
        return [plain.get(i, column) for i, column in enumerate(columns)]
    texts = {i: pc.replace_substring(text, "\u2212", "-") for i, text in texts.items()}
    mark = decimal or _decimal_mark(texts, comma_likely, locate)
    for i, text in texts.items():
        if (row := _first(pc.invert(_matches(text, _number_pattern(mark))))) is not None:
            entry = text[row].as_py()
            if re.fullmatch(r"[-+]?\d*[.,]\d+", entry):
                raise InputError(
                    f"{locate(row, i)} has {entry!r}, but the decimal mark elsewhere is {mark!r}."
                )
            raise InputError(
                f"{locate(row, i)} has the text {entry!r}, which is no number. Correct the "
                "entry, or name it with --missing if it means a missing value, or the column with "
                "--annotation if it is not measured, or the gene with --categorical if its values "
                "are categories."
            )
        digits = pc.replace_substring_regex(text, _thousands_marks(mark), "")
        texts[i] = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    return [texts.get(i, column) for i, column in enumerate(columns)]


def _cast(texts: dict[int, pa.Array]) -> dict[int, pa.Array] | None:
    try:
        return {i: text.cast(pa.float64()) for i, text in texts.items()}
    except pa.ArrowInvalid:
        return None


def _thousands_marks(mark: str) -> str:
    return f"[{'.' if mark == ',' else ','}' \u00a0\u202f]"


def _number_pattern(mark: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}({_thousands_marks(mark)}\d{{3}})+"
    return rf"[-+]?((({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|(?i:inf(inity)?))"


def _decimal_mark(texts: dict[int, pa.Array], comma_likely: bool, locate: Locator) -> str:
    """The mark under which most entries are numbers, unless an entry could be read in two ways."""
    fitting = {
        mark: sum(
            pc.sum(_matches(text, _number_pattern(mark)), min_count=0).as_py()
            for text in texts.values()
        )
        for mark in ".,"
    }
    mark = "," if fitting[","] > fitting["."] else "."
    other = "." if mark == "," else ","
    marks = other + mark * (comma_likely and fitting[","] == fitting["."])
    # The comma in 1,046 separates thousands only if an entry such as 1,046.5 proves it.
    clearly_grouped = rf".*\d[{other}]\d{{3}}[.,]\d.*"
    if not any(pc.any(_matches(text, clearly_grouped)).as_py() for text in texts.values()):
        for i, text in texts.items():
            if (row := _first(_matches(text, rf"[-+]?[1-9]\d{{0,2}}[{marks}]\d{{3}}"))) is not None:
                entry = text[row].as_py()
                raise InputError(
                    f"{locate(row, i)} has {entry!r}, which could be "
                    f"{re.sub('[.,]', '', entry)} or {entry.replace(',', '.')}. "
                    "Name the decimal mark with --decimal."
                )
    return mark


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^({pattern})$")


def _first(flags: pa.Array) -> int | None:
    found = np.flatnonzero(flags.fill_null(False).to_numpy(zero_copy_only=False))
    return int(found[0]) if len(found) else None
