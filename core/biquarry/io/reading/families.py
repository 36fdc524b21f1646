"""Tables that have several columns for each sample, such as its counts and its TPM.

A family is the columns that share a beginning or an ending, such as `_TPM`. The groups of an
experiment, as in wt_1, wt_2, ko_1 and ko_2, look the same. So families count as different
quantities only if their names or their values say so.
"""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from biquarry.io.reading.column_names import (
    QUANTITY,
    name_pattern,
    names_no_sample,
    normalised_name,
    words_of,
)
from biquarry.io.reading.column_values import Samples, are_copies, some_rows
from biquarry.model.errors import InputError, examples
from biquarry.model.table import Table

Families = dict[str, list[int]]
"""The columns by what their names share, in one order of samples, and any others last."""
_COMPARED = 6  # samples of each family, and families
_MOST_KINDS = 30  # of number, in one sample's file
_MOST_SPLITS = 20  # of the header into families, whose values are compared
# The measurement that MaxQuant, GenomeStudio and Cuffdiff define, by a column that marks each.
_DEFINED = {
    "lfq intensity": "protein ids",
    "reporter intensity corrected": "protein ids",
    "intensity": "protein ids",
    "avg signal": "targetid",
    "fpkm": "tracking id",
}


def one_quantity(table: Table, columns: list[int], sample_ids: Collection[str]) -> list[int]:
    """The columns, or the family of them that holds the measurement. Raises if that is unclear."""
    families = next(_quantities(table, columns), None)
    if families is None:
        _refuse_copies_of_one_name(table, columns)
        return columns
    listed = [own for own in families.values() if any(table.header[i] in sample_ids for i in own)]
    if len(listed) > 1:
        return columns
    marks = {*map(normalised_name, table.header)}
    defined = [families[q] for q, mark in _DEFINED.items() if mark in marks and q in families]
    if listed or defined:
        return sorted([*listed, *defined][0])
    choices = [
        f"--columns {shlex.quote(_pattern(table.header, own))} for {table.header[own[0]]!r}"
        for own in families.values()
    ]
    every = shlex.quote(_pattern(table.header, columns))
    raise InputError(
        f"It has {len(choices)} columns for each of {_n_samples(families)} samples. Choose "
        f"one kind: {', or '.join(choices)}. If all are samples, give --columns {every}."
    )


def _refuse_copies_of_one_name(table: Table, columns: Sequence[int]) -> None:
    by_name: defaultdict[str, list[int]] = defaultdict(list)
    for position in columns:
        by_name[table.header[position]].append(position)
    if len(by_name) > 1 and all(len(own) > 1 for own in by_name.values()):
        some = [*by_name.values()][:_COMPARED]
        if are_copies(*(some_rows(table, [own[side] for own in some]) for side in (0, 1))):
            raise InputError(
                "Every sample's name stands above its values and again above a copy on another "
                "scale. Delete one of the two kinds of column."
            )


def _quantities(table: Table, columns: Sequence[int]) -> Iterator[Families]:
    splits = sorted(_splits(table.header, columns), key=lambda found: -_n_samples(found))
    for families in splits:
        named = [name for name in families if QUANTITY.search(name)]
        # In wt_counts and ko_counts, the quantity is the same.
        is_same = len({QUANTITY.findall(name)[0] for name in named}) == 1
        is_varied = named and all(not name or names_no_sample(name) for name in families)
        if is_varied or (not is_same and 2 * len(named) > len(families)):
            yield families
    for families in splits[:_MOST_SPLITS]:
        n_compared = min(_n_samples(families), _COMPARED)
        values = [some_rows(table, own[:n_compared]) for own in [*families.values()][:_COMPARED]]
        for first, second in ((values[0], other) for other in values[1:]):
            if are_copies(first, second) or any(
                all(map(Samples(a).is_unlike, b)) for a, b in ((first, second), (second, first))
            ):
                yield families


def _n_samples(families: Families) -> int:
    return min(map(len, families.values()))


def _splits(header: Sequence[str], columns: Sequence[int]) -> Iterator[Families]:
    """Each way in which two or more families repeat the same two or more names."""
    whole = {words_of(header[i]): i for i in columns}
    for is_prefix in (True, False):
        members: defaultdict[str, dict[str, int]] = defaultdict(dict)
        families_of: defaultdict[str, set[str]] = defaultdict(set)
        for name, position in whole.items():
            for space in re.finditer(" ", name):
                parts = name[: space.start()], name[space.end() :]
                shared, sample = parts if is_prefix else parts[::-1]
                members[shared][sample] = position
                families_of[sample].add(shared)
        for samples in dict.fromkeys(
            tuple(sorted(own)) for own in members.values() if len(own) > 1
        ):
            names = set.intersection(*(families_of[sample] for sample in samples))
            families = {name: [members[name][s] for s in samples] for name in names}
            if all(sample in whole for sample in samples):
                families[""] = [whole[sample] for sample in samples]
            if len(families) > 1 and not all(map(names_no_sample, samples)):
                paired = {position for own in families.values() for position in own}
                yield {
                    name: own + [i for i in members.get(name, {}).values() if i not in paired]
                    for name, own in sorted(families.items(), key=lambda item: item[1])
                }


def _pattern(header: Sequence[str], own: Sequence[int]) -> str:
    """The simplest regular expression that matches just these columns."""
    names = [header[i] for i in own]
    start = re.sub(r"[^\W_]*$", "", os.path.commonprefix(names))
    end = re.sub(r"^[^\W_]*", "", os.path.commonprefix([name[::-1] for name in names])[::-1])
    alike = "|".join(dict.fromkeys(map(name_pattern, names)))
    simple = f"^{re.escape(start)}", f"{re.escape(end)}$", f"^({alike})$"
    for pattern in (each.replace("\\ ", " ") for each in simple):
        if {i for i, name in enumerate(header) if re.search(pattern, name)} == {*own}:
            return pattern
    return f"^({'|'.join(map(re.escape, names))})$"


def refuse_one_sample(names: Sequence[str]) -> None:
    """Refuse the file of one sample, whose columns are kinds of number."""
    kinds = [normalised_name(name) for name in names[:_MOST_KINDS] if names_no_sample(name)]
    n_named = sum(bool(QUANTITY.search(words_of(name))) for name in names[:_MOST_KINDS])
    n_bare = len({*filter(QUANTITY.search, kinds)})
    if n_bare > 2 or (n_bare and 2 * max(len(kinds), n_named * (n_bare > 1)) > len(names)):
        raise one_sample(f"Its columns are {examples(names)}")


def one_sample(evidence: str) -> InputError:
    return InputError(
        f"It quantifies one sample. {evidence}. Give the folder that holds all samples' files, or "
        "name all the files."
    )
