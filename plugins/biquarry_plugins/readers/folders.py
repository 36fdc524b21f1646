"""Listing a folder's files, and naming samples after them."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

_DEEPEST = 4  # folders below the given one
_TOOL_WORDS = re.compile(
    r"[._-]?ReadsPerGene$|([._-](counts?|htseq|featurecounts?|quant|genes?|abund(ance)?))+$", re.I
)


def files_in(path: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """A file itself, or the files below a folder but the hidden ones, with 2 before 10."""
    if not path.is_dir():
        yield path
    elif depth >= 0:
        for child in sorted(path.iterdir(), key=natural_order):
            if not child.name.startswith((".", "__MACOSX")):
                yield from files_in(child, depth - 1)


def natural_order(path: Path) -> list[tuple[str, int]]:
    return [(text, int(number or 0)) for text, number in re.findall(r"(\D*)(\d*)", str(path))]


def sample_names(paths: Sequence[Path], by_folder: bool) -> list[str]:
    """The files' names without their common ending or, if those repeat, what differs in paths."""
    names = [re.sub(r"\.(gz|bz2|zst)$", "", path.name) for path in paths]
    ending = os.path.commonprefix([name[::-1] for name in names])[::-1]
    n_cut = len(re.sub(r"^.*?(?=\.\D|$)", "", ending, count=1))  # The point of 0.5 stays.
    stems = [name[: len(name) - n_cut] for name in names]
    stems = [_TOOL_WORDS.sub("", stem) or stem for stem in stems]
    folders = [path.parent for path in paths]
    if len({*stems}) == len(paths) and not (by_folder and len({*folders}) == len(paths)):
        return stems
    parts = [[*folder.parts, stem] for folder, stem in zip(folders, stems, strict=True)]
    parts = [own[:-1] for own in parts] if len({*folders}) == len(paths) else parts
    is_common = [len({*column}) == 1 for column in zip_longest(*parts)]
    return [
        "/".join(part for part, same in zip(own, is_common, strict=False) if not same) or own[-1]
        for own in parts
    ]
