"""Binary contexts: objects become genes, and attributes conditions."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from biquarry import InputError, Matrix, Reader, ReadOptions, open_text


class Burmeister(Reader):
    """A formal context in Burmeister's format (.cxt)."""

    name = "cxt"
    suffixes = (".cxt",)
    takes = ()

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        with open_text(path, options.encoding) as text:
            first, *lines = [line.strip() for line in text if line.strip()] or [""]
        if lines and not lines[0].isdecimal():  # This line is the context's name.
            del lines[0]
        if first != "B" or len(lines) < 2 or not "".join(lines[:2]).isdecimal():
            raise InputError(
                "A .cxt file starts with B, and the numbers of objects and attributes."
            )
        n_objects, n_attributes = int(lines[0]), int(lines[1])
        options.check_size(n_objects, n_attributes)
        names, rows = lines[2 : 2 + n_objects + n_attributes], lines[2 + n_objects + n_attributes :]
        if len(rows) != n_objects or any(len(r) != n_attributes or r.strip("Xx.") for r in rows):
            raise InputError(
                f"After the names it needs {n_objects} rows of {n_attributes} X or dots."
            )
        crosses = np.frombuffer("".join(rows).encode(), np.uint8) != ord(".")
        values = crosses.reshape(n_objects, n_attributes).astype(float)
        return Matrix(
            values, pd.DataFrame(index=names[:n_objects]), pd.DataFrame(index=names[n_objects:])
        )


class Fimi(Reader):
    """Transactions in the FIMI format (.dat): on each line, the numbers of its items."""

    name = "fimi"
    takes = ()
    suffixes = (".dat",)

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        transactions: list[list[str]] = []
        items: set[str] = set()
        with open_text(path, options.encoding) as text:
            for line in text:
                transactions.append(found := line.split())
                if not all(map(str.isdecimal, found)):
                    raise InputError(
                        f"Line {len(transactions)} is not a list of item numbers. If the file is a "
                        "table, add --format delimited."
                    )
                items.update(found)
                options.check_size(len(transactions), len(items))
        while transactions and not transactions[-1]:
            transactions.pop()
        names = pd.Index(sorted(items, key=int), dtype=str)
        values = np.zeros((len(transactions), len(names)))
        rows = np.repeat(np.arange(len(values)), [len(found) for found in transactions])
        values[rows, names.get_indexer(pd.Index(chain.from_iterable(transactions)))] = 1
        numbers = [str(number + 1) for number in range(len(values))]
        return Matrix(values, pd.DataFrame(index=numbers), pd.DataFrame(index=names))
