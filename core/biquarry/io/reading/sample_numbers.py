"""Measurements in a sample sheet that are text, because of decimal commas or a word such as ND."""

import re

import pandas as pd

from biquarry.model.design import is_measurement
from biquarry.model.errors import examples

_NUMBER = r"[-+]?(0|[1-9]\d*)([.,]\d+)?([eE][-+]?\d+)?"
_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"  # 1,234 may be either
# With the other mark for decimals, or with spaces, the thousands are unambiguous.
_GROUPED = r"^(\d{1,3}(?:([.,])\d{3})+)((?!\2)[.,]\d+)$|^\d{1,3}(\s\d{3})+([.,]\d+)?$"
_MOST_WORDS = 3


def with_numbers(samples: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with such columns as numbers, and a note on each word that was taken as missing."""
    samples, notes = samples.copy(), []
    for name, column in samples.select_dtypes([object, "str"]).items():
        given = column.dropna().astype(str)
        text = given.str.replace(_GROUPED, _ungrouped, regex=True)
        is_number = text.str.fullmatch(_NUMBER)
        words, commas = text[~is_number], text[is_number & text.str.contains(",")]
        if (text.equals(given) and len(words) + len(commas) == 0) or 2 * len(words) >= len(text):
            continue
        numbers = text[is_number].str.replace(",", ".").astype(float)
        are_doses = not len(words) and commas.str.startswith("0,").any()  # and no lists of classes
        if words.nunique() > _MOST_WORDS or not (are_doses or is_measurement(numbers)):
            continue
        has_points = text[is_number].str.contains(".", regex=False).any()
        if len(commas) and (has_points or commas.str.fullmatch(_THOUSANDS).all()):
            notes.append(
                f"{name!r} stays text, since {commas.iloc[0]} may be thousands or a fraction."
            )
            continue
        samples[name] = numbers.reindex(samples.index)
        if len(words):
            notes.append(
                f"{name!r} holds numbers, so these count as missing: {examples(words.unique())}."
            )
    return samples, notes


def _ungrouped(number: re.Match[str]) -> str:
    return number[1].replace(number[2], "") + number[3] if number[1] else "".join(number[0].split())
