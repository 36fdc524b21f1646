"""The files that quantification programs write for one sample, known by their first lines."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

STRANDS = ("unstranded", "stranded_first", "stranded_second")
_HEAD_BYTES = 2**14
_NOT_TEXT = re.compile(r"\.(bam|bai|cram|h5|bin|json|log|html|pdf|png|zip|f(ast)?q|g[tf]f)\b", re.I)
_NUMBER = re.compile(r"\d*\.?\d+([eE][-+]?\d+)?")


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


GDC = Program("GDC", "gene_id", STRANDS)
_STAR = Program("STAR", "", STRANDS)
PLAIN = Program("HTSeq or the like", "", ("",), lists_all=False)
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


def layout_of(path: Path) -> Layout | None:
    """The layout of a file that quantifies one sample, or None for any other file."""
    if _NOT_TEXT.match(path.suffix) or _NOT_TEXT.match(Path(path.stem).suffix + path.suffix):
        return None
    with pa.input_stream(path) as stream:
        lines = stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace").splitlines()
    start = next((i for i, line in enumerate(lines) if not re.match(r"#(?!gene\t)|$", line)), None)
    if start is None or len(lines) < start + 2:
        return None
    delimiter = next((mark for mark in "\t, " if mark in lines[start + 1]), "\t")
    first, second = (
        [field.strip('" ') for field in line.split(delimiter)] for line in lines[start : start + 2]
    )
    for program in _HEADED:
        is_one_sample = program.values != ("",) or first[-2:-1] == ["Length"]
        if is_one_sample and {program.ids, *program.values, *program.marks} - {""} <= {*first}:
            return Layout(program, first, start + 1, delimiter)
    if first[0] == "N_unmapped" and len(first) == 4:
        return Layout(_STAR, ["id", *STRANDS], start, delimiter)
    if not _is_id_and_number(second):
        return None
    is_headed = not _is_id_and_number(first) or not first[0]
    return Layout(
        PLAIN, ["id", *["name"] * (len(second) - 2), "value"], start + is_headed, delimiter
    )


def _is_id_and_number(fields: Sequence[str]) -> bool:
    """Whether a row is an id, perhaps a symbol, and one number."""
    is_number = [bool(_NUMBER.fullmatch(field.lstrip("-"))) for field in fields[1:]]
    return is_number in ([True], [False, True])
