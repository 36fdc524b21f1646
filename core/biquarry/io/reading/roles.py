"""Guessing which columns of a file hold the annotations, and which the measurements."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from biquarry.io.reading.column_names import (
    FOLD_CHANGE,
    PROBABILITY,
    QUANTITY,
    STATISTIC,
    UNCERTAINTY,
    is_annotation_name,
    name_pattern,
    normalised_name,
    position_of,
)
from biquarry.io.reading.column_values import (
    ColumnSummary,
    Samples,
    are_probabilities,
    is_combination,
    some_rows,
)
from biquarry.io.reading.families import one_quantity
from biquarry.io.reading.id_column import counts_the_rows, may_be_row_numbers
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Table
from biquarry.plugin.options import ReadOptions

# A sample could also have one of these names, so the name alone does not decide.
_POSITION = re.compile(r"(gene|tx|cds|chrom)? ?(start|end|stop|pos|position)( position| bp)?")
_TEST_STATISTIC = re.compile(r"t|b|f|lr|z|(.* )?stat(istic)?|stat(istic)? .*")
_AGGREGATE = r"total|sum|mean|average|avg|median|stdev|variance|max|min"
_ROW_AGGREGATE = re.compile(rf"(row )?({_AGGREGATE})")
_DERIVED = re.compile(
    r"\b(total|sum|mean|average|avg|median|variance|lfc|vs|stat|score|rank|ratio)\b"
)
_ABBREVIATED = re.compile(r"\b(sd|se|sem|cv|fc|p)\b")  # These are also names of diets and tissues.
_SAMPLE_ATTRIBUTE = re.compile(
    r"samples?|label|class|target|group|batch|age|sex|time|replicate|.* id"
)
_AT_EACH_SIDE = 30  # Annotations stand before or after the samples.
_COMPARED = 12  # samples


class Roles(NamedTuple):
    """The positions of a table's columns, by their role."""

    ids: int
    annotations: list[int]
    measured: list[int]
    empty: list[int]


def assign_roles(
    table: Table,
    summaries: Sequence[ColumnSummary],
    ids: int,
    options: ReadOptions,
    samples_in_rows: bool,
    sample_ids: Collection[str],
) -> Roles:
    """Split the columns. Options decide first, then the format, the sample sheet and a guess."""
    header = table.header
    others = [position for position in range(len(header)) if position != ids]
    empty = {i for i in others if summaries[i].empty and not (samples_in_rows and header[i])}
    others = [position for position in others if position not in empty]
    kept, set_aside = (
        {position_of(name, header) for name in names}
        for names in (options.measurements, options.annotations)
    )
    if options.columns is not None:
        annotations = {*others} - {*_matching(options.columns, header, summaries, others)}
    elif table.n_leading is not None:
        annotations = {position for position in others if position < table.n_leading}
    elif samples_in_rows:  # The columns are genes, even those with names such as MAX.
        annotations = {
            i
            for i in others
            if summaries[i].text or _SAMPLE_ATTRIBUTE.fullmatch(normalised_name(header[i]))
        }
    else:
        unsettled = [position for position in others if position not in set_aside]
        annotations = {*others} - {*_samples(table, summaries, unsettled, sample_ids, kept)}
    annotations |= {
        i for i in others if i < ids and (not header[i] or may_be_row_numbers(table, summaries, i))
    }
    annotations = (annotations - kept) | set_aside
    if samples_in_rows:
        annotations -= {position_of(name, header) for name in options.categorical}
        annotations |= {i for i in others if header[i] == options.label}
    measured = [position for position in others if position not in annotations]
    return Roles(ids, sorted(annotations - empty - {ids}), measured, sorted(empty))


def _matching(
    pattern: str, header: Sequence[str], summaries: Sequence[ColumnSummary], columns: Sequence[int]
) -> list[int]:
    numeric = [position for position in columns if not summaries[position].text]
    if not (found := [i for i in numeric if re.search(pattern, header[i])]):
        raise InputError(
            f"--columns {pattern!r} matches no column of numbers. They are "
            f"{examples((header[i] for i in numeric), 10)}."
        )
    return found


def _samples(
    table: Table,
    summaries: Sequence[ColumnSummary],
    columns: Sequence[int],
    sample_ids: Collection[str],
    kept: Collection[int],
) -> list[int]:
    """The columns that neither their names nor their values show to be something else."""
    listed = [position for position in columns if table.header[position] in sample_ids]
    unlisted = {*columns} - {*listed}
    described = _annotations_by_name(table, summaries, columns) & unlisted
    rest = [position for position in columns if position not in described]
    if not table.column_types and not kept:  # In a DataFrame, every numeric column is a sample.
        rest = one_quantity(table, rest, sample_ids)
    odd = _annotations_by_values(table, summaries, rest, listed) & unlisted
    return sorted({*rest, *listed} - odd)


def _annotations_by_name(
    table: Table, summaries: Sequence[ColumnSummary], columns: Sequence[int]
) -> set[int]:
    names = {position: normalised_name(table.header[position]) for position in columns}
    uncertainties = {i for i, name in names.items() if UNCERTAINTY.search(name)} | {
        i
        for i, name in names.items()
        if PROBABILITY.search(name) and are_probabilities(some_rows(table, [i]))
    }
    has_statistics = uncertainties or any(map(STATISTIC.fullmatch, names.values()))
    found = uncertainties | {
        i
        for i, name in names.items()
        if summaries[i].text
        or is_annotation_name(table.header[i])
        or (summaries[i].whole and _POSITION.fullmatch(name))
        or (has_statistics and _TEST_STATISTIC.fullmatch(name))
    }
    rest = [position for position in columns if position not in found]
    # The fold changes of several contrasts are a matrix themselves, unless they stand beside one.
    changes = {position for position in rest if FOLD_CHANGE.search(names[position])}
    if len(rest) - len(changes) > 1:
        found, rest = found | changes, [position for position in rest if position not in changes]
    while len(rest) > 3 and _ROW_AGGREGATE.fullmatch(names[rest[-1]]):
        found.add(rest.pop())
    return found


def _annotations_by_values(
    table: Table, summaries: Sequence[ColumnSummary], columns: Sequence[int], listed: Sequence[int]
) -> set[int]:
    """The columns that are on another scale, or whose name and numbers both stand out."""
    is_crowded = len(columns) > 2 * _AT_EACH_SIDE
    sides = [*columns[:_AT_EACH_SIDE], *columns[-_AT_EACH_SIDE:]] if is_crowded else [*columns]
    by_pattern: defaultdict[str, list[int]] = defaultdict(list)
    for position in sides:
        by_pattern[name_pattern(table.header[position])].append(position)
    # A column that is named like two others, as S1 is like S2 and S3, is a sample in any case.
    groups = [own for own in by_pattern.values() if len(own) > 2]
    grouped = [position for own in groups for position in own]
    suspects = [i for i in sides if i not in grouped and i not in listed]
    if not suspects and len(groups) < 2:
        return set()
    fractions = {position for position in columns if not summaries[position].whole}
    found = {i for i in suspects if summaries[i].whole and counts_the_rows(table, i)}
    if 2 * len(fractions) > len(columns):  # Among fractions, far larger integers are ids.
        too_large = 50 * max(1, *(summaries[position].magnitude for position in fractions))
        found |= {i for i in suspects if summaries[i].whole and summaries[i].magnitude > too_large}
    values = dict(zip(sides, some_rows(table, sides), strict=True))
    # Beside levels, a group of columns between 0 and 1 may be their p-values.
    shares = [i for own in groups if all(are_probabilities(values[i]) for i in own) for i in own]
    known = [i for i in listed if i in values] if len(listed) > 1 else []
    known = known or [i for i in grouped if i not in shares] or sides
    samples = Samples(np.array([values[i] for i in known[:: len(known) // _COMPARED + 1]]))
    unlike = {i for i in [*suspects, *shares] if len(known) > 2 and samples.is_unlike(values[i])}
    if 2 * len(unlike & {*known}) < len(known):  # else there is no common scale
        found |= unlike
    plain = [i for i in sides if not _has_word(table, i, sides, _DERIVED)]
    for i in suspects:
        stands_out = len(listed) > 1 or (i in fractions and 2 * len(fractions) < len(columns))
        is_derived = i not in plain and is_combination(
            values[i], np.array([values[j] for j in plain or [i]])
        )
        is_named = i not in plain or _has_word(table, i, sides, QUANTITY)
        if not is_named and stands_out and _has_word(table, i, sides, _ABBREVIATED):
            is_named = not samples.resembles(values[i])
        if (is_derived and plain) or (stands_out and is_named):
            found.add(i)
    return found


def _has_word(table: Table, position: int, others: Sequence[int], words: re.Pattern[str]) -> bool:
    """Whether a name has one of these words, which most of the other names lack."""
    found = [f" {word[0]} " for word in words.finditer(normalised_name(table.header[position]))]
    names = [f" {normalised_name(table.header[i])} " for i in others if found and i != position]
    return any(2 * sum(word in name for name in names) < len(names) for word in found)
