"""The published search: every gene with every condition as a seed."""

from typing import NamedTuple

import numpy as np

from biquarry import Dataset, InputError, PatternSet, Run
from biquarry.kit import Bits, Ints, gather, maximal, n_words, offsets_of

_ENTRIES_IN_A_STEP = 16  # building a table is vectorised
_SHARE_OF_ONE_SEED = 100


class Limits(NamedTuple):
    min_genes: int
    min_conditions: int
    max_patterns: int
    max_steps: int


class Found(NamedTuple):
    conditions: Bits
    sizes: Ints
    members: Ints
    keys: Bits

    def distinct(self) -> Found:
        first = np.sort(np.unique(self.keys, return_index=True)[1])
        members = self.members[gather(offsets_of(self.sizes), first)]
        return Found(self.conditions[first], self.sizes[first], members, self.keys[first])


def all_biclusters(data: Dataset, epsilon: float, limits: Limits, run: Run) -> PatternSet:
    """The biclusters of all seeds, without repeats and those that lie inside others."""
    from biquarry_plugins.seed_based.table_kernels import search_seed

    n_genes, words = len(data.genes), n_words(len(data.conditions))
    unit = float(np.fmax.reduce(np.abs(data.values), axis=None, initial=0)) or 1.0
    values = np.ascontiguousarray(np.nan_to_num(data.values.T / unit, nan=2))
    bound = min(epsilon / unit + 1e-12, 4)  # decimals that sit on the bound are within it
    gene_keys, word_keys = np.split(
        np.random.default_rng(0).integers(2**64, size=n_genes + words, dtype="u8"), [n_genes]
    )
    steps = data.values.size**2 // _ENTRIES_IN_A_STEP
    seed_steps = limits.max_steps // _SHARE_OF_ONE_SEED

    nothing = Found(
        np.zeros((0, words), "u8"), np.zeros(0, int), np.zeros(0, np.int32), gene_keys[:0]
    )

    def check(n_found: int, is_too_slow: bool) -> None:
        if n_found > limits.max_patterns or is_too_slow:
            passed = (
                f"{limits.max_steps:,} steps (max_steps)"
                if is_too_slow
                else f"{limits.max_patterns:,} biclusters (max_patterns)"
            )
            raise InputError(
                f"The exhaustive search would pass {passed}. Raise min_conditions or min_genes, "
                "lower epsilon, keep fewer genes with --top-genes, or use search=grow."
            )

    def search(gene: int, room: int = 1024, member_room: int = 2**15) -> tuple[Found, int]:
        conditions, ends = np.empty((room, words), np.uint64), np.empty(room, np.int64)
        members = np.empty(member_room, np.int32)
        sizes = limits.min_genes, limits.min_conditions
        n, n_members, taken = search_seed(
            values, gene, bound, *sizes, seed_steps, conditions, ends, members
        )
        check(max(n, n_members // 20), taken > seed_steps)
        if not n:
            return nothing, taken
        if n > room or n_members > member_room:
            return search(gene, n, n_members)
        # A sum of random keys is a hash of the bicluster, whichever seed found it.
        totals = np.cumsum(gene_keys[members[:n_members]])[ends[:n] - 1]
        keys = np.diff(totals, prepend=np.uint64(0))
        keys += _mixed(conditions[:n] ^ word_keys).sum(axis=1)
        lengths = np.diff(ends[:n], prepend=0)
        return Found(conditions[:n].copy(), lengths, members[:n_members].copy(), keys), taken

    check(0, steps > limits.max_steps)
    parts, n_held, n_distinct = [], 0, 0
    for part, taken in run.map(search, range(n_genes), "Seeds"):
        parts.append(part)
        steps, n_held = steps + taken, n_held + len(part.members)
        if n_held > 2 * n_distinct + 2**23:
            parts = [_merged(parts)]
            n_held = n_distinct = len(parts[0].members)
        check(max(len(parts[0].sizes), n_distinct // 20), steps > limits.max_steps)
    found = _merged(parts)
    check(len(found.sizes), False)
    patterns = PatternSet(
        data.genes, data.conditions, offsets_of(found.sizes), found.members, found.conditions
    )
    return patterns[maximal(patterns, "cells", run)]


def _merged(parts: list[Found]) -> Found:
    return Found._make(map(np.concatenate, zip(*parts, strict=True))).distinct()


def _mixed(words: Bits) -> Bits:
    """Scramble each word, so that no bit is lost from a sum."""
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        words = (words ^ words >> np.uint64(31)) * np.uint64(factor)
    return words
