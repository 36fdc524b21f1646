"""The files that quantification programs write for one sample, known by their first lines."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from biquarry import InputError, open_text

STRANDS = ("unstranded", "stranded_first", "stranded_second")
_HEAD_CHARACTERS, _HEAD_LINES = 2**13, 100
_NOT_TEXT = re.compile(
    r"\.(bam|bai|cram|h5|bin|json|log|html|pdf|png|zip|summary|f(ast)?q|g[tf]f)(\.gz)?$", re.I
)
_NUMBER = re.compile(r"-?\d*\.?\d+([eE][-+]?\d+)?|NA|NaN|nan")
_HEADING = re.compile(r"|#.*|(gene|feature|transcript)?[ _.]?(id|name|symbol)?s?", re.I)
_QUANTITIES = (  # the best first
    re.compile(r"((raw|read|est)[ _.]?)?counts?|reads", re.I),
    re.compile(r"tpm", re.I),
    re.compile(r"[fr]pkm", re.I),
)


class Program(NamedTuple):
    """A program's table. An empty name stands for the first or the last column."""

    name: str
    ids: str
    values: tuple[str, ...]
    """The column to take, or one for each of STRANDS."""
    marks: tuple[str, ...] = ()
    """Other columns that tell it from other programs' tables."""
    lists_all: bool = True
    """Whether it writes a row for every feature, so that all samples have the same ids."""
    is_known: bool = True
    """False for a form that other files could have too."""


GDC = Program("GDC", "gene_id", STRANDS)
_STAR = Program("STAR", "", STRANDS)
PLAIN = Program("HTSeq's form", "", ("the numbers",), lists_all=False, is_known=False)
_HEADED = (
    Program("salmon", "Name", ("NumReads",)),
    Program("kallisto", "target_id", ("est_counts",)),
    Program("RSEM", "", ("expected_count",)),
    GDC,
    GDC._replace(ids="#gene"),
    Program("featureCounts", "Geneid", ("",), ("Chr", "Strand", "Length")),
    Program("StringTie", "Gene ID", ("TPM",), ("Coverage",), lists_all=False),
    Program("StringTie's t_data.ctab", "t_name", ("FPKM",), ("cov",)),
    Program("Cufflinks", "tracking_id", ("FPKM",), lists_all=False),
)


class Layout(NamedTuple):
    """How to read one file."""

    program: Program
    header: list[str]
    n_skipped: int
    delimiter: str
    encoding: str


def layout_of(path: Path, encoding: str) -> Layout | None:
    """The layout of a file that quantifies one sample, or None for any other file."""
    if _NOT_TEXT.search(path.name):
        return None
    try:
        with open_text(path, encoding) as text:
            lines, encoding = text.read(_HEAD_CHARACTERS).split("\n"), text.encoding
    except InputError:
        return None
    body = [line for line in lines[:-1] or lines if line.strip()] or [""]
    delimiter = next((mark for mark in "\t;, " if mark in body[len(body) // 2]), "\t")
    rows = [[field.strip('" ') for field in line.split(delimiter)] for line in lines[:_HEAD_LINES]]
    for number, (row, below) in enumerate(pairwise(rows)):
        if found := _by_header(row, below):
            return Layout(found, row, number + 1, delimiter, encoding.removesuffix("-sig"))
        names = None
        if len(row) == 4 and (row[0] == "N_unmapped" or "ReadsPerGene" in path.name):
            found, names = _STAR, ["id", *STRANDS] if all(map(_NUMBER.fullmatch, row[1:])) else None
        elif _is_id_and_number(row) and (_is_id_and_number(below) or not any(below)):
            found, names = PLAIN, ["id", *["name"] * (len(_trimmed(row)) - 2), *PLAIN.values]
        if found and names:
            names += [""] * (len(row) - len(names))
            return Layout(found, names, number, delimiter, encoding.removesuffix("-sig"))
    return None


def _by_header(row: list[str], below: list[str]) -> Program | None:
    for program in _HEADED:
        if {program.ids, *program.values, *program.marks} - {""} <= {*row}:
            after = below[row.index("Length") + 1 :] if program.values == ("",) else ["0"]
            return program if sum(bool(_NUMBER.fullmatch(field)) for field in after) == 1 else None
    named = [name for kind in _QUANTITIES for name in row[1:] if kind.fullmatch(name)]
    is_table = named and len(_trimmed(row)) > 2 and len(below) == len(row)
    return PLAIN._replace(name="the same columns", values=(named[0],)) if is_table else None


def _is_id_and_number(row: list[str]) -> bool:
    """Whether a row is an id, perhaps a symbol, and one number, and is no header."""
    is_number = [bool(_NUMBER.fullmatch(field)) for field in _trimmed(row)[1:]]
    return is_number in ([True], [False, True]) and not _HEADING.fullmatch(row[0])


def _trimmed(row: list[str]) -> list[str]:
    return row[:-1] if row[-1] == "" else row
