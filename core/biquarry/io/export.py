"""Text files for spreadsheets and other programs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry.io.folder import Writers
from biquarry.io.networks import hub_lists, hub_network
from biquarry.io.reading.duplicates import unnumbered
from biquarry.model.arrays import Ints, offsets_of, unpack
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Result

PATTERN_FILES = ["patterns.tsv", "patterns.gmt", "genes.tsv", "activity.tsv", "network.graphml"]
MOST_EXPORTED = 10_000  # patterns in genes.tsv and activity.tsv; Excel has 16,384 columns
_HUBS = 10
_LONGEST_TEXT = 32_700  # Excel holds 32,767 characters, and spills the rest into other rows
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ENTRIES_AT_ONCE = 2**22


def result_exports(result: Result) -> Writers:
    """The writers of the PATTERN_FILES and of the miner's tables."""
    patterns, named = result.patterns, result.tables.items()
    tables = {f"table.{quote(name, safe='')}.tsv": partial(write_tsv, t) for name, t in named}
    first = result.first(MOST_EXPORTED)
    if first is result and (is_down := np.signbit(result.activities.weights)).any():
        # Where the miner gave no signs, a pattern that is low has got them with its activity.
        columns = {**patterns.gene_columns, "sign": np.where(is_down, -1, 1)}
        patterns = replace(patterns, gene_columns=columns)
    writers: tuple[Callable[[Path], object], ...] = (
        partial(_write_pattern_table, patterns, first),
        partial(_write_gmt, patterns),
        lambda path: write_tsv(first.gene_table(), path),
        lambda path: write_tsv(first.activity, path),
        partial(_write_network, first),
    )
    return dict(zip(PATTERN_FILES, writers, strict=True)) | tables


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    """A table whose text no spreadsheet takes for a formula. A named index becomes a column."""
    with path.open("w", encoding="utf-8", newline="") as file:
        _append(frame, file, header=True)


def _append(frame: pd.DataFrame, file: TextIO, header: bool) -> None:
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    for place, kind in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            frame.isetitem(place, frame.iloc[:, place].map(_as_text).to_numpy())
    frame.rename(columns=_as_text).to_csv(
        file, sep="\t", header=header, index=False, lineterminator="\n", float_format="%.7g"
    )


def _as_text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if len(value) > _LONGEST_TEXT:
        start = value[:_LONGEST_TEXT].rsplit(", ", 1)[0]
        value = f"{start}, (and {max(value.count(', ', len(start)), 1):,} more)"
    return f"'{value}" if value.startswith(_FORMULA_STARTS) else value


def _write_pattern_table(patterns: PatternSet, with_hubs: Result, path: Path) -> None:
    hubs, is_signed = hub_lists(with_hubs, _HUBS), patterns.has_signs.any()
    with path.open("w", encoding="utf-8", newline="") as file:
        for first, part in _parts(patterns):
            columns = np.nonzero(unpack(part.condition_bits, len(part.conditions)))[1]
            frame = part.to_frame(genes=False)
            frame["genes"] = _joined(part.genes, part.offsets, part.gene_rows, ", ")
            frame["conditions"] = _joined(part.conditions, part.condition_offsets, columns, ", ")
            frame = frame.set_axis(frame.index + first).assign(hub_genes=hubs)
            if is_signed:
                for side, members in _sides(part, part.genes, ", "):
                    frame[f"genes_{side}"] = members
            _append(frame, file, header=first == 0)


def _write_gmt(patterns: PatternSet, path: Path) -> None:
    """All the patterns, and then the up and the down genes of those with signs."""
    in_file = unnumbered(patterns.genes)
    genes = in_file.str.replace(r"[\t\r\n]", " ", regex=True)  # GMT has no quoting

    def listed(members: str) -> str:
        return members if genes.is_unique else "\t".join(dict.fromkeys(members.split("\t")))

    with path.open("w", encoding="utf-8", newline="") as file:
        for first, part in _parts(patterns):
            members = _joined(genes, part.offsets, part.gene_rows, "\t")
            file.writelines(
                f"pattern_{first + number}\t{n_conditions} conditions\t{listed(members[number])}\n"
                for number, n_conditions in enumerate(part.n_conditions)
            )
        for first, part in _parts(patterns) if (patterns.signs < 0).any() else ():
            sides = dict(_sides(part, genes, "\t"))
            file.writelines(
                f"pattern_{first + number}_{side}\t{side} in its conditions\t"
                f"{listed(members[number])}\n"
                for number in range(len(part))
                for side, members in sides.items()
                if members[number]
            )


def _write_network(result: Result, path: Path) -> None:
    import networkx as nx

    nx.write_graphml(hub_network(result), path)


def _sides(patterns: PatternSet, ids: pd.Index, separator: str) -> Iterator[tuple[str, list[str]]]:
    """Each signed pattern's genes of sign +1, and those of sign -1."""
    signs = patterns.signs * np.repeat(patterns.has_signs, patterns.n_genes)
    for side, is_own in {"up": signs > 0, "down": signs < 0}.items():
        offsets = offsets_of(is_own)[patterns.offsets]
        yield side, _joined(ids, offsets, patterns.gene_rows[is_own], separator)


def _parts(patterns: PatternSet) -> Iterator[tuple[int, PatternSet]]:
    widest = len(patterns.conditions) + int(patterns.n_genes.max(initial=1))
    size = max(1, _ENTRIES_AT_ONCE // widest)
    for first in range(0, max(len(patterns), 1), size):
        yield first, patterns[first : first + size]


def _joined(ids: pd.Index, offsets: Ints, positions: Ints, separator: str) -> list[str]:
    import pyarrow.compute as pc

    names = pa.array(ids.tolist(), pa.string()).take(positions)
    joined: list[str] = pc.binary_join(pa.ListArray.from_arrays(offsets, names), separator).tolist()
    return joined
