"""The `auto` miner. docs/auto.md explains the method."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, InputError, Miner, Needs, Run, mine_within
from biquarry.kit import (
    Bicluster,
    Floats,
    Ints,
    Listed,
    MaxOverlap,
    chance_ceiling,
    collect,
    shuffled,
    single_threaded,
    top,
)
from biquarry_plugins.auto.background import Cells, cells_of
from biquarry_plugins.auto.blocks import MIN_CONDITIONS, MIN_GENES, settled
from biquarry_plugins.auto.choice import (
    choose_blocks,
    choose_modules,
    in_order,
    one_for_each_split,
    with_islands,
)
from biquarry_plugins.auto.fit import Fit
from biquarry_plugins.auto.modules import modules_around, shapes_of
from biquarry_plugins.auto.neighbours import Neighbours
from biquarry_plugins.auto.orders import ordered
from biquarry_plugins.auto.replicates import averaged, replicate_groups

_NEIGHBOURS = "neighbours"
_FOR_BLOCKS = 40  # each source's first candidates
_TAIL = 25
_NOTHING = "Nothing stood out: no candidate explains more than those of shuffled data."
_LEAST = 25.0  # nats


class Candidate(NamedTuple):
    source: str
    rows: Ints
    columns: Ints
    signs: Floats


class Ceilings(NamedTuple):
    """The surprises that each kind of fit rarely reaches when every gene's values are shuffled."""

    block: float
    module: float


class Auto(Miner):
    """Whatever kinds of pattern the data hold, and as many as beat shuffled data.

    It refines other miners' candidates as tight blocks (level, additive, multiplicative,
    shift-scale or order) and as broad modules (level or coexpression). The score `surprise` is the
    log likelihood ratio against the background, less the cost of describing the pattern.
    """

    name = "auto"
    needs = Needs.CENTRED

    members: Listed[Miner] = Field(
        default=[
            "kmeans",
            "ica",
            "isa",
            {"name": "seed-based", "max_seeds": 1500},
            "order-preserving",
        ],
        validate_default=True,
        description="The miners that give candidates. They never see the labels.",
    )
    limit: int = Field(default=100, ge=1, description="The most patterns.")
    max_overlap: MaxOverlap = 0.5
    max_genes: int = Field(
        default=300, ge=MIN_GENES, description="For a module whose genes shade into the others."
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        if len(data.genes) < MIN_GENES or len(data.conditions) < MIN_CONDITIONS:
            return Findings(
                [], if_empty=f"A pattern takes {MIN_GENES} genes and {MIN_CONDITIONS} conditions."
            )
        groups = replicate_groups(data)
        fits, candidates, notes = self._fits(averaged(data, groups), run)
        if n_repeats := len(groups) - groups.max() - 1:
            notes.append(
                f"{n_repeats} conditions nearly repeat others, and were mined as their means."
            )
        patterns = collect(
            (_described(fit, candidates, groups, len(data.genes)) for fit in fits), data
        )
        kept = top(patterns, np.arange(len(fits)), "cells", self.limit, self.max_overlap)
        return Findings(patterns[kept], notes=notes, if_empty=_NOTHING)

    def _fits(self, data: Dataset, run: Run) -> tuple[list[Fit], list[Candidate], list[str]]:
        candidates, notes = self._candidates(data, run)
        with single_threaded():
            least = self._by_chance(data.values, run)
            neighbours = Neighbours(whole := shapes_of(data.values), run)
            candidates += _own_candidates(neighbours, len(data.conditions))
            fits = _blocks(cells_of(data.values), candidates, run)
            blocks, covered = choose_blocks(fits, data.values.shape, least.block)
            # Modules are sought in what the blocks leave, or they would be their echoes.
            fits = self._modules(shapes_of(np.where(covered, np.nan, data.values)), candidates, run)
            modules = choose_modules(fits, len(whole), least.module, self.limit, self.max_overlap)
            fits = [fit for fit in neighbours.islands() if not covered[fit.rows].any()]
            islands = choose_modules(fits, len(whole), least.module, self.limit, 0)
            room = max(self.limit - len(blocks), self.limit // 2, 1)
            fits = one_for_each_split(blocks, with_islands(modules, islands, room), whole.shape[1])
            return in_order(fits, whole), candidates, notes

    def _candidates(self, data: Dataset, run: Run) -> tuple[list[Candidate], list[str]]:
        """Every member's patterns, and why any gave none."""
        candidates, notes = [], []
        for member in self.members:
            try:
                patterns = mine_within(data, member, run).patterns[:500]
            except InputError as refusal:
                notes.append(f"{member.name} gave no candidates: {refusal}")
                continue
            signs = np.split(np.sign(patterns.signs), patterns.offsets[1:-1])
            candidates += [
                Candidate(member.name, patterns.rows(n), patterns.columns(n), signs[n])
                for n in range(len(patterns))
            ]
        return candidates, notes

    def _modules(self, shapes: Floats, candidates: Sequence[Candidate], run: Run) -> list[Fit]:
        cores = [(each.rows, each.signs.astype(np.float32)) for each in candidates]
        return list(modules_around(shapes, cores, self.max_genes, run))

    def _by_chance(self, values: Floats, run: Run) -> Ceilings:
        null = shuffled(values, run.rng)
        neighbours = Neighbours(shapes := shapes_of(null), run)
        candidates = _own_candidates(neighbours, values.shape[1])
        blocks = _blocks(cells_of(null), candidates, run)
        kinds = blocks, [*neighbours.islands(), *self._modules(shapes, candidates, run)]
        return Ceilings(*map(_ceiling, kinds))


def _ceiling(by_chance: Sequence[Fit]) -> float:
    """From very few fits, a tail would be continued much too far, and from none not at all."""
    tail = np.unique([0, *(max(fit.surprise, 0) for fit in by_chance)])[-_TAIL:]
    return float(np.clip(chance_ceiling(tail, 1), _LEAST, _LEAST + 4 * tail[-1]))


def _own_candidates(neighbours: Neighbours, n_conditions: int) -> list[Candidate]:
    every = np.arange(n_conditions)
    return [Candidate(_NEIGHBOURS, rows, every, np.ones(len(rows))) for rows in neighbours.cores()]


def _blocks(cells: Cells, candidates: Sequence[Candidate], run: Run) -> list[Fit]:
    sources = dict.fromkeys(each.source for each in candidates)
    first = [c for s in sources for c in [c for c in candidates if c.source == s][:_FOR_BLOCKS]]
    return [fit for fit in run.map(partial(_best_block, cells), first, "Fitting blocks") if fit]


def _best_block(cells: Cells, candidate: Candidate) -> Fit | None:
    if (found := settled(cells, candidate.rows, candidate.columns)) is None:
        return None
    fits = filter(None, [found[1], ordered(found[0])])
    return max(fits, key=lambda fit: fit.surprise, default=None)


def _described(fit: Fit, candidates: Sequence[Candidate], groups: Ints, n_genes: int) -> Bicluster:
    """A source has found a pattern if half of one of its candidates' genes are in it."""
    is_member = np.zeros(n_genes, bool)
    is_member[fit.rows] = True
    finders = dict.fromkeys(
        c.source for c in candidates if is_member[c.rows].sum() * 2 >= max(len(c.rows), 1)
    )
    order = np.argsort(-fit.gains, kind="stable")
    return Bicluster(
        fit.rows[order],
        np.flatnonzero(np.isin(groups, fit.columns)),
        {"surprise": fit.surprise},
        {
            "sign": fit.signs[order],
            "weight": fit.gains[order].astype(float),
            "strength": fit.gains[order].astype(float),
        },
        notes={"model": fit.model, "found_by": ", ".join(finders)},
    )
