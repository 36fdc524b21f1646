"""A folder with a file for each sample, joined into one table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry import InputError, Reader, ReadOptions, Run, Table, examples, suggestion
from biquarry.kit import Floats
from biquarry_plugins.readers.folders import sample_names
from biquarry_plugins.readers.quantifiers import GDC, PLAIN, Layout, Program
from biquarry_plugins.readers.sample_choice import samples_in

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
        layouts, notes = samples_in(path, options)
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
            n_leading=len(leading),
            notes=[summary, *notes, *more],
        )


def _read(
    path: Path, layout: Layout, options: ReadOptions, with_symbols: bool = False
) -> tuple[_Sample, pa.ChunkedArray | None]:
    import pyarrow.compute as pc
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
                encoding=layout.encoding,
            ),
            csv.ParseOptions(delimiter=layout.delimiter, invalid_row_handler=_if_blank),
            csv.ConvertOptions(column_types=types, include_columns=[*types]),
        )
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"{path} cannot be read. Is it cut short? {str(error)[:200]}") from None
    table = table.filter(pc.not_equal(table[ids], ""))
    values = np.array([table[name].to_numpy() for name in wanted])
    return _Sample(table[ids], values), table[symbols[0]] if symbols else None


def _if_blank(row: Any) -> str:
    return "error" if row.text.strip() else "skip"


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
    is_htseq = pc.any(pc.ends_with(union, "no_feature")).as_py()
    if n_lacking[worst] > (0 if program.lists_all or is_htseq else len(union) / 2):
        raise InputError(f"{lack}. Is a file cut short, or made with another annotation?")
    note = f"Ids that a file lacks are missing values there. At most, {lack}."
    return pd.Index(union.to_pylist(), dtype=object), columns, [note] * bool(n_lacking[worst])
