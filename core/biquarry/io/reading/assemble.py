"""Building a Dataset from a reader's output, a sample sheet, a gene table and a truth."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biquarry.io.reading.column_names import position_of
from biquarry.io.reading.duplicates import merged, with_distinct_ids
from biquarry.io.reading.features import date_notes, only_genes, summed_by_gene, with_ids_from
from biquarry.io.reading.gene_table import join_genes
from biquarry.io.reading.matrix import to_matrix
from biquarry.io.reading.organisms import fetch_gene_table
from biquarry.io.reading.pseudobulk import pseudobulk
from biquarry.io.reading.sample_numbers import with_numbers
from biquarry.io.reading.sheets import frame_as_sheet, join, read_cls, read_joined_sheet
from biquarry.io.reading.text import reading
from biquarry.io.reading.truth import read_truth
from biquarry.model.dataset import Dataset
from biquarry.model.dense import frozen, storage_of
from biquarry.model.design import as_numbers, is_measurement
from biquarry.model.errors import InputError, examples
from biquarry.model.gene_map import symbols_of
from biquarry.model.table import Matrix, Table
from biquarry.plugin.interfaces import plain_name
from biquarry.plugin.options import ReadOptions


def assemble(
    read: Callable[[ReadOptions], Table | Matrix],
    given: Mapping[str, Any],
    path: Path | None = None,
) -> Dataset:
    """Call `read` with the `given` options, and build the Dataset from what it returns.

    The options `samples` and `gene_info` may be DataFrames. `path` is named in error messages and
    recorded as the data's origin.
    """
    frames = {k: v for k, v in given.items() if k in ("samples", "gene_info") and _is_frame(v)}
    options = ReadOptions.parse({k: v for k, v in given.items() if k not in frames}, "Reading")
    sheets = {key: frame_as_sheet(pd.DataFrame(frame)) for key, frame in frames.items()}
    for key in ("samples", "gene_info"):
        if (file := getattr(options, key)) and not plain_name(file).endswith(".cls"):
            sheets[key] = read_joined_sheet(file, options, key)
    matrix = read(options)
    with _naming_the_file(path):
        if isinstance(matrix, Table):
            sample_ids = set(sheets["samples"].to_numpy().ravel()) if "samples" in sheets else set()
            matrix = to_matrix(matrix, options, sample_ids - {""})
        elif options.id_column is not None:
            matrix = with_ids_from(matrix, options.id_column)
        if 0 in matrix.values.shape:
            raise InputError("The matrix has no values.")
        matrix = only_genes(matrix)
    if options.tx2gene:
        matrix = summed_by_gene(matrix, options.tx2gene, options.encoding)
    matrix = _joined(with_distinct_ids(matrix), sheets, options)
    if options.duplicates != "keep":
        matrix = merged(matrix, options.duplicates)
    if options.pseudobulk:
        matrix = pseudobulk(matrix, options.pseudobulk.split(","))
    matrix, label = _with_label(_sorted(matrix, options.order_by), options.label)
    genes, conditions = matrix.genes.index, matrix.conditions.index
    truth = read_truth(options.truth, genes, conditions) if options.truth else None
    origin = {"path": str(path), "options": options.model_dump(mode="json", exclude_defaults=True)}
    with _naming_the_file(path):
        return Dataset(
            frozen(matrix.values),
            genes,
            conditions,
            matrix.genes,
            matrix.conditions,
            label,
            matrix.categories,
            ordered=options.order_by is not None or _are_increasing_numbers(conditions),
            truth=truth,
            origin=origin if path else {},
            notes=[*matrix.notes, *date_notes(genes)],
        )


def _is_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame | pd.Series)


def _naming_the_file(path: Path | None) -> AbstractContextManager[None]:
    return reading(path) if path else nullcontext()


def _joined(matrix: Matrix, sheets: Mapping[str, pd.DataFrame], options: ReadOptions) -> Matrix:
    genes = matrix.genes
    conditions = matrix.conditions
    notes = list(matrix.notes)
    if "samples" in sheets:
        conditions, more = join(conditions, sheets["samples"], "sample")
        notes += more
    elif options.samples:
        conditions = read_cls(options.samples, conditions)
    conditions, more = with_numbers(conditions)
    notes += more
    if "gene_info" in sheets:
        genes, more = join_genes(genes, sheets["gene_info"])
        notes += more
    if options.organism and symbols_of(genes) is None:
        table, source = fetch_gene_table(options.organism)
        genes, more = join_genes(genes, table)
        notes += [source, *more]
    return replace(matrix, genes=genes, conditions=conditions, notes=notes)


def _sorted(matrix: Matrix, column: str | None) -> Matrix:
    """The matrix with its conditions in the order of a numeric sample column."""
    if column is None or column == "file":
        return matrix
    samples = matrix.conditions
    given = samples.iloc[:, position_of(column, list(samples.columns))]
    if given.dtype in (object, "str"):
        given = given.replace(r"^(\d+),(\d\d?)$", r"\1.\2", regex=True)
    if (times := as_numbers(given)) is None and getattr(given.dtype, "ordered", False):
        times = given.cat.codes.where(given.notna())
    if times is None or times.hasnans:
        raise InputError(f"To order the conditions, {column!r} needs a number for each one.")
    order = np.argsort(times.to_numpy(), kind="stable")
    values = storage_of(frozen(matrix.values)).take(slice(None), order)
    return replace(matrix, values=values, conditions=samples.iloc[order])


def _are_increasing_numbers(names: pd.Index) -> bool:
    numbers = pd.to_numeric(names.tolist(), errors="coerce").astype(float)
    return bool((np.diff(numbers, prepend=-np.inf) > 0).all())


def _label_column(samples: pd.DataFrame, asked: str | None) -> str | None:
    columns = [str(name) for name in samples.columns]
    if asked is None:
        return next((name for name in columns if name.lower() in ("label", "class")), None)
    if not columns:
        raise InputError(f"To take labels from {asked!r}, give a sample sheet with --samples.")
    return columns[position_of(asked, columns)]


def _with_label(matrix: Matrix, asked: str | None) -> tuple[Matrix, str | None]:
    """Store the labels as text, and note those that differ only in case or a final dot."""
    if (label := _label_column(matrix.conditions, asked)) is None:
        return matrix, None
    if (numbers := as_numbers(matrix.conditions[label])) is not None and is_measurement(numbers):
        note = (
            f"{label!r} has {numbers.nunique():,} different numbers, so it is a trait and gives no "
            "classes. For classes, add a column that names them."
        )
        samples = matrix.conditions.assign(**{label: numbers})
        return replace(matrix, conditions=samples, notes=[*matrix.notes, note]), None
    classes = matrix.conditions[label].convert_dtypes().astype("string")
    samples = matrix.conditions.assign(
        **{label: classes.astype(object).where(classes.notna(), None)}
    )
    names = pd.Index(classes.dropna().unique())
    alike = names[names.str.lower().str.rstrip(".").duplicated(keep=False)]
    notes = list(matrix.notes)
    if len(alike):
        notes.append(f"These labels count as different classes: {examples(alike)}.")
    return replace(matrix, conditions=samples, notes=notes), label
