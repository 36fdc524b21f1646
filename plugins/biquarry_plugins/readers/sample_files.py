"""A folder with a file for each sample, joined into one table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry import InputError, Reader, ReadOptions, Run, Table, examples, suggestion
from biquarry.kit import Floats
from biquarry_plugins.readers.folders import files_in, natural_order, sample_names
from biquarry_plugins.readers.quantifiers import GDC, PLAIN, Layout, Program, layout_of

_STRANDED = 0.8  # of the reads are on one strand; without a strand, about half are
_TALLIES = 4  # rows of unassigned reads, with which STAR starts
_SYMBOLS = ("gene_name", "Gene Name", "gene_short_name", "name")
_ASSEMBLED = r"(STRG|CUFF)\.\d"  # ids that are numbered anew in each sample


class _Sample(NamedTuple):
    ids: pa.ChunkedArray
    values: Floats
    """One row, or one for each of STRANDS."""


class SampleFiles(Reader):
    """A folder of outputs of salmon, kallisto, RSEM, STAR, HTSeq, featureCounts, StringTie or GDC.

    Each file is one sample, named after the file or its folder.
    """

    name = "sample-files"
    takes = ("files", "quantity")

    def recognises(self, path: Path) -> bool:
        return path.is_dir()

    def read(self, path: Path, options: ReadOptions) -> Table:
        layouts, notes = _chosen(path, options)
        files = [*layouts]
        program = layouts[files[0]].program
        first, symbols = _read(files[0], layouts[files[0]], options, with_symbols=True)
        options.check_size(len(first.ids), len(files))

        def read(file: Path) -> _Sample:
            sample = _read(file, layouts[file], options)[0]
            return sample._replace(ids=first.ids) if sample.ids.equals(first.ids) else sample

        samples = [*Run().map(read, files)]
        names = sample_names(files, by_folder=program.name == GDC.name)
        strand, how = _strand(samples, names) if len(first.values) > 1 else (0, "")
        ids, columns, more = _aligned(samples, strand, names, program, options)
        taken = options.quantity or program.values[strand]
        summary = f"Joined {len(files):,} files of {program.name}"
        summary += f", taking {taken}{how}." if taken else "."
        leading = {"gene": ids}
        if symbols is not None:
            known = pd.Series(symbols.to_pylist(), first.ids.to_pylist())
            leading["symbol"] = pd.Index(known[~known.index.duplicated()].reindex(ids).fillna(""))
        return Table(
            [*leading, *names],
            [*(pa.array([*own], pa.string()) for own in leading.values()), *map(pa.array, columns)],
            id_position=0,
            n_leading=None if program is PLAIN else len(leading),
            notes=[summary, *notes, *more],
        )


def _chosen(folder: Path, options: ReadOptions) -> tuple[dict[Path, Layout], list[str]]:
    """The samples' files, all of one kind, and a note on folders that have none."""
    named = sorted({*_matches(folder, options.files)}, key=natural_order)
    files = [*dict.fromkeys(file for each in named or [folder] for file in files_in(each))]
    kinds: defaultdict[Program, dict[Path, Layout]] = defaultdict(dict)
    for file in files:
        if layout := layout_of(file):
            kinds[layout.program][file] = layout
    programs = [program for program in kinds if program is not PLAIN] or [*kinds]
    if not programs:
        raise InputError(
            "It has no output of 10x, and no files that quantify one sample each. To read a table "
            "of all samples, name that file."
        )
    if len(programs) > 1:
        found = (f"{p.name} ({min(kinds[p]).relative_to(folder)})" for p in programs)
        raise InputError(
            f"It has the outputs of {' and '.join(found)}. Choose one kind with --file, as in "
            f"--file '*{''.join(min(kinds[programs[0]]).suffixes[-2:])}'."
        )
    chosen = kinds[programs[0]]
    # salmon, RSEM and Cufflinks may write a file of genes beside that of transcripts.
    of_genes = {file for file in chosen if re.search(r"(^|[._])genes[._]", file.name)}
    if 0 < len(of_genes) < len(chosen):
        chosen = {f: own for f, own in chosen.items() if (f in of_genes) != bool(options.tx2gene)}
    names = {file.name for file in chosen}
    endings = {"".join(file.suffixes) for file in chosen}
    for file in (file for file in files if file not in kinds[programs[0]]):
        is_alike = (
            len(endings) == 1 and file.name.endswith(min(endings)) and not file.stat().st_size
        )
        if file in named or file.name in names or is_alike:
            raise InputError(f"{file} is empty, or no file of {programs[0].name} like the others.")
    if len(chosen) < 2:
        raise InputError(f"It holds one sample, {min(chosen)}. Give the folder that holds all.")
    tops = {file.relative_to(folder).parts[0] for file in chosen}
    others = [f.name for f in sorted(folder.iterdir()) if f.name not in tops and f.name[0] != "."]
    is_nested = all((folder / top).is_dir() for top in tops)
    others = [name for name in others if (folder / name).is_dir() == is_nested and not named]
    suffixes = tuple({file.suffix for file in chosen})
    others = [name for name in others if is_nested or name.endswith(suffixes)]
    return chosen, [f"Left out, as no such output: {examples(others, 10)}."] * bool(others)


def _matches(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found = []
    for pattern in patterns:
        if not pattern or Path(pattern).is_absolute():
            raise InputError(f"--file takes a pattern within the folder, not {pattern!r}.")
        if not (own := [*folder.glob(pattern)] or [*folder.rglob(pattern)]):
            raise InputError(f"No file in it matches {pattern!r}.")
        found += own
    return found


def _read(
    path: Path, layout: Layout, options: ReadOptions, with_symbols: bool = False
) -> tuple[_Sample, pa.ChunkedArray | None]:
    from pyarrow import csv

    header, program = layout.header, layout.program
    if options.quantity and options.quantity not in header:
        known = suggestion(options.quantity, header)
        raise InputError(f"{path} has no column {options.quantity!r}. {known}")
    ids = program.ids or header[0]
    wanted = [options.quantity] if options.quantity else [v or header[-1] for v in program.values]
    symbols = [name for name in _SYMBOLS if name in header and with_symbols][:1]
    types = dict.fromkeys([ids, *symbols], pa.string()) | dict.fromkeys(wanted, pa.float64())
    try:
        table = csv.read_csv(
            path,
            csv.ReadOptions(
                use_threads=False,
                skip_rows=layout.n_skipped,
                column_names=header,
                encoding=options.encoding,
            ),
            csv.ParseOptions(delimiter=layout.delimiter),
            csv.ConvertOptions(column_types=types, include_columns=[*types]),
        )
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"{path} cannot be read. Is it cut short? {str(error)[:200]}") from None
    values = np.array([table[name].to_numpy() for name in wanted])
    return _Sample(table[ids], values), table[symbols[0]] if symbols else None


def _strand(samples: Sequence[_Sample], names: Sequence[str]) -> tuple[int, str]:
    """Which of STRANDS fits the libraries, by the strand that the reads in genes are on."""
    totals = np.array([np.nansum(sample.values[1:, _TALLIES:], axis=1) for sample in samples])
    is_read = totals.sum(axis=1) > 0
    shares = totals[is_read] / totals[is_read].sum(axis=1, keepdims=True)
    kinds = (shares > _STRANDED) @ [1, 2]
    if len({*kinds}) > 1:
        odd = np.array(names)[is_read][kinds != np.bincount(kinds).argmax()]
        return 0, f", since the strand of {examples(odd)} is not that of the other libraries"
    share = np.mean(shares[:, 0]) if len(shares) else 0.5
    return int(kinds.max(initial=0)), f", since {share:.0%} of the reads are on the first strand"


def _aligned(
    samples: Sequence[_Sample],
    strand: int,
    names: Sequence[str],
    program: Program,
    options: ReadOptions,
) -> tuple[pd.Index, list[Floats], list[str]]:
    """The ids, each sample's values in their order, and a note on those that some samples lack."""
    import pyarrow.compute as pc

    ids = pd.Index(samples[0].ids.to_pylist(), dtype=object)
    if ids.str.match(_ASSEMBLED).mean() > 0.5:
        raise InputError(
            f"Ids such as {examples(ids, 1)} are numbered anew in each sample, so they cannot be "
            "joined. Quantify all samples against one annotation (StringTie's -e -G)."
        )
    is_unchanged = all(sample.ids is samples[0].ids for sample in samples)
    if is_unchanged and (ids.is_unique or program is PLAIN):
        return ids, [sample.values[strand] for sample in samples], []
    union = pc.unique(pa.chunked_array([c for sample in samples for c in sample.ids.chunks]))
    options.check_size(len(union), len(samples))
    columns, n_lacking = [], {}
    for name, sample in zip(names, samples, strict=True):
        # StringTie has a row for each locus of a gene.
        rows = pc.index_in(sample.ids, union).to_numpy()
        is_listed = np.bincount(rows, minlength=len(union)) > 0
        sums = np.bincount(rows, sample.values[strand], len(union))
        columns.append(np.where(is_listed, sums, np.nan))
        n_lacking[name] = int(np.sum(~is_listed))
    worst = max(n_lacking, key=n_lacking.__getitem__)
    lack = f"{worst!r} lacks {n_lacking[worst]:,} of the {len(union):,} ids"
    if n_lacking[worst] > (0 if program.lists_all else len(union) / 2):
        raise InputError(f"{lack}. Is a file cut short, or made with another annotation?")
    note = f"Ids that a file lacks are missing values there. At most, {lack}."
    return pd.Index(union.to_pylist(), dtype=object), columns, [note] * bool(n_lacking[worst])
