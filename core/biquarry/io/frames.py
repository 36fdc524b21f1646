"""Matrices from DataFrames and delimited text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from biquarry.io.text import open_text
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError


def read_matrix(path: Path) -> Dataset:
    """A TSV or CSV file with genes in rows."""
    with open_text(path) as text:
        separator = "," if ".csv" in path.suffixes else "\t"
        frame = pd.read_csv(text, sep=separator, index_col=0, converters={0: str})
    return replace(from_frame(frame), origin={"path": str(path), "options": {}})


def from_frame(frame: pd.DataFrame) -> Dataset:
    """A DataFrame with genes in rows."""
    numbers = frame.apply(pd.to_numeric, errors="coerce")
    for row, column in np.argwhere(numbers.isna() & frame.notna()):
        raise InputError(
            f"Gene {frame.index[row]!r} has the text {frame.iat[row, column]!r} in "
            f"{frame.columns[column]!r}. Make the cell a number or empty."
        )
    return Dataset(numbers.to_numpy(float), frame.index, frame.columns)
