"""The search for tight blocks: candidates from the modules and from other miners, refitted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from biquarry import Dataset, InputError, Miner, Run, mine_within, miner
from biquarry.kit import Floats, Ints, Mask, chance_threshold, filled
from biquarry_plugins.auto.blocks.background import Entries, entries_of
from biquarry_plugins.auto.blocks.block import MIN_GENES, settled
from biquarry_plugins.auto.blocks.choice import choose_blocks
from biquarry_plugins.auto.blocks.fit import Fit
from biquarry_plugins.auto.blocks.layers import as_layers
from biquarry_plugins.auto.blocks.orders import ordered
from biquarry_plugins.auto.factor import Factor
from biquarry_plugins.auto.modules import specific
from biquarry_plugins.auto.modules.profiles import PrincipalAxes, Profiles

_FROM_EACH = 40  # candidates of each source
_N_SEEDS = 1500
_MOST_ENTRIES = 2_000_000  # for the default members, which take seconds for each million
_FEWEST_CONDITIONS = 12  # in fewer, a block cannot be told from a module
_INDEPENDENT = 1.5  # times the noise edge. Generated noise gives 1.0, and real data 2 to 30
_LEAST_SURPRISE = 25.0  # nats; permuted data often give no tight block to set a threshold by
_MOST_MARGIN = 3  # times their best, since a tail that is fitted to two or three blocks is wild
_RESTARTS = 2
_LEAST_STABILITY = 0.25  # a chance cut through a loose module does not come back at all


class Candidate(NamedTuple):
    source: str
    rows: Ints
    columns: Ints


def may_hold_blocks(data: Dataset, profiles: Profiles, modules: Sequence[Factor]) -> bool:
    """Whether the rest is continuous noise, unrelated between genes, as a block's model assumes."""
    is_outside = np.ones(len(profiles.values), bool)
    for module in modules:
        is_outside[module.rows] = False
    if len(data.conditions) < _FEWEST_CONDITIONS or _are_low_counts(data).mean() > 0.5:
        return False
    if is_outside.sum() < 2:
        return True
    scales = profiles.scales[is_outside]
    values = profiles.values[is_outside] / scales[:, None]
    rest = replace(profiles, values=values, scales=np.ones_like(scales))
    largest = PrincipalAxes.of(rest.values).variances.max(initial=0)
    # Replicates make no one axis large, but they make the samples count for fewer.
    n_genes, n_samples = rest.values.shape
    tall = rest.values if n_genes > n_samples else rest.values.T
    squares = np.sum(np.square(tall.T @ tall), dtype=float)
    expected = rest.squares.sum() ** 2 * (1 / rest.degrees + 1 / n_genes)
    return bool(largest <= _INDEPENDENT * rest.noise_edge and squares <= _INDEPENDENT * expected)


class BlockSearch:
    """It keeps its fits, so that the modules which its blocks leave can be tried as well."""

    def __init__(
        self, data: Dataset, axes: PrincipalAxes, members: Sequence[Miner] | None, run: Run
    ) -> None:
        # The default members test against chance themselves, so permuted data can do without them.
        self.members_by_chance = members or []
        if members is None:
            members = [miner("seed-based", max_seeds=_N_SEEDS), miner("order-preserving")]
            members = members if data.values.size <= _MOST_ENTRIES else []
        if (is_low := _are_low_counts(data)).any():
            data = data.with_values(np.where(is_low[:, None], np.nan, data.values))
        self.data, self.run = data, run
        self.notes: list[str] = []
        self.entries = entries_of(data.values)
        self.candidates = self._candidates(data, axes, members, self.notes)
        self.fits = _fits(self.entries, self.candidates, run)

    def blocks(self, modules: Sequence[Factor]) -> list[Fit]:
        """Try these modules too, and give the blocks that beat chance and each other."""
        every, first = np.arange(len(self.data.conditions)), modules[:_FROM_EACH]
        more = [Candidate(m.found_by, m.rows, c) for m in first for c in (m.columns, every)]
        self.candidates += more
        self.fits += _fits(self.entries, more, self.run)
        if not (fits := [fit for fit in self.fits if fit.surprise > _LEAST_SURPRISE]):
            return []
        chosen = map(self._with_stability, choose_blocks(fits, self.data.values.shape, self._least))
        return as_layers([fit for fit in chosen if fit.stability > _LEAST_STABILITY], self.entries)

    def _with_stability(self, fit: Fit) -> Fit:
        size = max(len(fit.rows) // 2, MIN_GENES)
        halves = [self.run.rng.permutation(fit.rows)[:size] for _ in range(_RESTARTS)]
        again = (_best_fit(self.entries, Candidate("", rows, fit.columns)) for rows in halves)
        return replace(fit, stability=float(np.mean([fit.jaccard(other) for other in again])))

    @cached_property
    def _least(self) -> float:
        by_chance = [0.0]

        def search(permuted: Floats) -> Floats:
            by_chance.extend(surprises := self._surprises(permuted))
            return surprises

        threshold = chance_threshold(
            search, self.data.values, self.run, strata=self.data.strata, error_rate=0.02
        )
        return max(min(threshold.score, _MOST_MARGIN * max(by_chance)), _LEAST_SURPRISE)

    def _candidates(
        self, data: Dataset, axes: PrincipalAxes, members: Sequence[Miner], notes: list[str]
    ) -> list[Candidate]:
        """The members' patterns, and sets of correlated genes."""
        candidates, every = [], np.arange(len(data.conditions))
        for member in members:
            try:
                found = mine_within(data, member, self.run).patterns[:_FROM_EACH]
            except InputError as refusal:
                notes.append(f"{member.name} gave no candidates: {refusal}")
                continue
            candidates += [
                Candidate(member.name, found.rows(n), found.columns(n)) for n in range(len(found))
            ]
        if len(axes.variances):
            starts = specific.starts(axes.whitened(0), _N_SEEDS, self.run)[:_FROM_EACH]
            candidates += [Candidate("neighbours", start.rows, every) for start in starts]
        return candidates

    def _surprises(self, permuted: Floats) -> Floats:
        axes = PrincipalAxes.of(Profiles.of(permuted).values)
        data = self.data.with_values(permuted)
        candidates = self._candidates(data, axes, self.members_by_chance, [])
        fits = _fits(entries_of(permuted), candidates, self.run)
        return np.array([fit.surprise for fit in fits]).clip(0).round(2)

    def factor(self, fit: Fit) -> Factor:
        """The block as it is ordered and reported."""
        # A source has found a block if half of one of its candidates' genes are in it.
        finders = dict.fromkeys(
            c.source for c in self.candidates if 2 * np.isin(c.rows, fit.rows).sum() >= len(c.rows)
        )
        gains = fit.gains.astype(float)
        weights = fit.signs * np.sqrt(gains.clip(1e-6) / max(gains.max(), 1e-6))
        activity = weights @ filled(self.data.values[fit.rows])
        return Factor(
            fit.rows,
            weights if activity[fit.columns].mean() >= activity.mean() else -weights,
            gains,
            fit.columns,
            fit.model,
            fit.surprise,
            fit.stability,
            fit.surprise * (1 + fit.stability),
            ", ".join(finders),
        )


def _are_low_counts(data: Dataset) -> Mask:
    """The genes with zeros that were corrected for depth. Such values tie and follow one order."""
    raw = data.raw or data
    zeros = raw.matrix.rows(raw.genes.get_indexer(data.genes)) == 0
    return np.asarray(np.count_nonzero(zeros & (data.values != 0), axis=1) > 1)


def _fits(entries: Entries, candidates: Sequence[Candidate], run: Run) -> list[Fit]:
    return [
        fit for fit in run.map(partial(_best_fit, entries), candidates, "Fitting blocks") if fit
    ]


def _best_fit(entries: Entries, candidate: Candidate) -> Fit | None:
    if (found := settled(entries, candidate.rows, candidate.columns)) is None:
        return None
    fits = filter(None, [found[1], ordered(found[0])])
    return max(fits, key=lambda fit: fit.surprise, default=None)
