"""Order-preserving submatrices, grown from the orders that two genes have in common."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run, mine_within
from biquarry.kit import (
    Bicluster,
    Floats,
    Ints,
    best_distinct,
    chance_ceiling,
    collect,
    grow_uncovered,
    highest,
    log_choices,
    shuffled,
    standardised,
)
from biquarry_plugins.classic.doubly_ordered import doubly_ordered

_PAIR_CELLS = 5e7  # pairs x conditions, for the seeds
_SEED_CELLS = 6e7  # seeds x genes x the square root of the conditions
_FEWEST_SEEDS, _MOST_SEEDS = 400, 1000
_ROUNDS, _CORE, _VOTERS = 12, 8, 60


class OrderPreserving(Miner):
    """Genes whose values follow one order over a set of conditions, or its reverse.

    The condition column `rank` gives the order. A pattern must beat those of shuffled data.
    """

    name = "order-preserving"
    needs = Needs.COMPLETE
    paper = "Ben-Dor, Chor, Karp and Yakhini 2003"
    departures = (
        "Seeds are common subsequences, as in Wang et al. 2016, and genes and conditions are then "
        "chosen in turns. ordered_genes follows Christinat et al. 2008 loosely."
    )

    tolerance: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="How far a gene may step back, in its standard deviations.",
    )
    consistency: float = Field(
        default=0.85,
        gt=0.5,
        le=1,
        description="The share of a gene's values that must be in order.",
    )
    min_genes: int = Field(default=5, ge=3, description="The fewest genes.")
    min_conditions: int = Field(default=5, ge=3, description="The fewest conditions.")
    ordered_genes: bool = Field(
        default=False, description="Also ask for one order of the genes, and start from bimax."
    )
    limit: int = Field(default=100, ge=1, description="The most patterns.")
    max_overlap: float = Field(
        default=0.5, ge=0, le=1, description="The share of the smaller's cells that two may share."
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        found: list[Bicluster] = []
        if self.ordered_genes:
            starts = mine_within(data, "bimax", run)
            blocks = doubly_ordered(data.values, starts.patterns, self.tolerance)
            found = [
                b
                for b in blocks
                if len(b.rows) >= self.min_genes and len(b.columns) >= self.min_conditions
            ]
        elif len(data.genes) >= self.min_genes and len(data.conditions) >= self.min_conditions:
            values = standardised(data.values).astype(np.float32)
            if found := _Search(self, values).patterns(run):
                by_chance = _Search(self, shuffled(values, run.rng)).patterns(run)
                tail = np.unique([0, *(block.scores["surprise"] for block in by_chance)])[-25:]
                found = _with_news(found, chance_ceiling(tail, 1), values.shape)
        kept = best_distinct(collect(found, data), "surprise", self.limit, self.max_overlap)
        return Findings(kept, notes=["No order is shared beyond chance."] * (not found))


def _with_news(found: list[Bicluster], least: float, shape: tuple[int, ...]) -> list[Bicluster]:
    """Those that are surprising even without the cells of better ones."""
    covered, kept = np.zeros(shape, bool), []
    for block in sorted(found, key=lambda block: -block.scores["surprise"]):
        cells = np.ix_(block.rows, block.columns)
        known = covered[cells].mean(axis=1) @ block.gene_columns["evidence"]
        if block.scores["surprise"] - 1.5 * known > least:  # the evidence grows faster than a chain
            covered[cells] = True
            kept.append(block)
    return kept


@dataclass
class _Search:
    miner: OrderPreserving
    values: Floats

    @cached_property
    def turned(self) -> Floats:
        return self.values.T.copy()

    @cached_property
    def rarity(self) -> Floats:
        """For each length, about -log of the chance that so many values are in order."""
        steps = np.arange(1, self.values.shape[1] + 1)
        return np.append(
            0, -np.cumsum(np.log(np.minimum(1 / steps + 0.25 * self.miner.tolerance, 1)))
        )

    def patterns(self, run: Run) -> list[Bicluster]:
        """Each gene is paired with the best of some random partners. The best pairs go first."""
        from biquarry_plugins.classic.order_preserving_kernels import best_partners, common_order

        n_genes, n_conditions = self.values.shape
        orders = np.argsort(self.values).astype(np.int32)
        ranks = np.argsort(orders).astype(np.int32)
        shifts = (
            1
            + run.rng.permutation(n_genes - 1)[: max(int(_PAIR_CELLS // self.values.size), 30)][
                :200
            ]
        )
        partners, lengths = np.zeros((2, n_genes), np.int64)
        run.each(
            lambda part: best_partners(
                orders, ranks, part.start, shifts, partners[part], lengths[part]
            ),
            n_genes,
            64,
            "Pairing genes",
        )

        def grown(gene: int) -> Bicluster | None:
            block = self._grown(common_order(orders[gene], ranks[partners[gene]]))
            return block if block and block.scores["surprise"] > 0 else None

        most = int(
            np.clip(_SEED_CELLS // (n_genes * n_conditions**0.5), _FEWEST_SEEDS, _MOST_SEEDS)
        )
        return grow_uncovered(
            np.argsort(-lengths, kind="stable"), grown, lambda b: b.rows, run, most
        )

    def _grown(self, order: Ints) -> Bicluster | None:
        from biquarry_plugins.classic.order_preserving_kernels import best_order, chain_lengths

        miner, (n_genes, n_conditions) = self.miner, self.values.shape
        tolerance, best, best_gain = miner.tolerance, None, -math.inf
        for turn in range(_ROUNDS):
            lengths, signs = chain_lengths(self.turned, order, tolerance)
            gains = self.rarity[: len(order) + 1] - [
                log_choices(len(order), n) for n in range(len(order) + 1)
            ]
            gains = gains[lengths] - math.log(2)
            rows = np.flatnonzero(
                (lengths >= miner.consistency * len(order)) & (gains > 0.5 * math.log(n_genes))
            )
            gain = (
                gains[rows].sum()
                - log_choices(n_genes, len(rows))
                - len(order) * math.log(n_conditions)
            )
            if len(rows) >= miner.min_genes and gain > best_gain:
                sides = signs[rows].astype(int)
                places = {"rank": np.arange(len(order))[:: int(np.sign(sides.sum() + 0.5))]}
                columns = {"sign": sides * int(np.sign(sides.sum() + 0.5)), "evidence": gains[rows]}
                best, best_gain = Bicluster(rows, order, {"surprise": gain}, columns, places), gain
            elif turn >= 3:
                break
            # While few genes fit, the nearest ones stand in.
            rows = (
                rows[:: len(rows) // _VOTERS + 1] if len(rows) >= _CORE else highest(lengths, _CORE)
            )
            order = best_order(self.values[rows] * signs[rows, None], order, tolerance)
            if len(order) < miner.min_conditions:
                break
        return best
