"""Order-preserving submatrices (Ben-Dor, Chor, Karp and Yakhini 2003).

A pattern is an order of l of the m conditions, and the k of the n genes whose values mostly rise
or fall along it. A gene with s values in order has the weight

    w = -ln P(s random values are in order) - ln C(l, s) - ln 2,

and the search maximises surprise = sum of w - ln C(n, k) - l ln m. It starts from the longest order
that two genes have in common (Wang et al. 2016), and chooses genes and conditions in turns.
"""

import math
from functools import cached_property
from operator import attrgetter

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Run, mine_within
from biquarry.kit import (
    COMMON_SCORES,
    Bicluster,
    Floats,
    Ints,
    MaxOverlap,
    best_distinct,
    chance_threshold,
    collect,
    filled,
    grow_uncovered,
    highest,
    log_choices,
    standardised,
    typical_counts,
)
from biquarry_plugins.classic.order_preserving.doubly_ordered import doubly_ordered

_PAIR_ENTRIES = 2e8  # pairs x conditions, for the seeds
_SEED_ENTRIES = 6e7  # seeds x genes x the square root of the conditions
_FEWEST_SEEDS, _MOST_SEEDS = 400, 1000
_ROUNDS, _CORE, _VOTERS = 12, 8, 60


class OrderPreserving(Miner):
    """Genes whose values follow one order over a set of conditions, or its reverse.

    The condition column `rank` gives the order. A pattern must beat those of permuted data. A gap
    gets a random value of its gene.
    """

    name = "order-preserving"
    meanings = COMMON_SCORES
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
    max_overlap: MaxOverlap = 0.5

    def mine(self, data: Dataset, run: Run) -> Findings:
        search = self._doubly_ordered if self.ordered_genes else self._beyond_chance
        found = search(data, run) if self._is_large(*data.values.shape) else []
        kept = best_distinct(collect(found, data), "surprise", self.limit, self.max_overlap)
        return Findings(kept, if_empty="No order is shared beyond chance.")

    def _beyond_chance(self, data: Dataset, run: Run) -> list[Bicluster]:
        if not (found := _Search(self, data.values, run).patterns(run)):
            return []

        def surprises(permuted: Floats) -> Floats:
            (search := _Search(self, permuted, run)).patterns(run)
            return np.array(search.surprises)

        threshold = chance_threshold(
            surprises, data.values, run, strata=data.strata, counts=typical_counts(data)
        )
        return _without_redundant(found, max(threshold.score, 0), data.values.shape)

    def _doubly_ordered(self, data: Dataset, run: Run) -> list[Bicluster]:
        starts = mine_within(data, "bimax", run).patterns
        blocks = doubly_ordered(filled(data.values), starts, self.tolerance)
        return [block for block in blocks if self._is_large(len(block.rows), len(block.columns))]

    def _is_large(self, n_genes: int, n_conditions: int) -> bool:
        return n_genes >= self.min_genes and n_conditions >= self.min_conditions


def _without_redundant(
    found: list[Bicluster], least: float, shape: tuple[int, ...]
) -> list[Bicluster]:
    """The patterns whose marginal surprise, given the better ones, is still above `least`."""
    covered, kept = np.zeros(shape, bool), []
    for block in sorted(found, key=lambda block: -block.scores["surprise"]):
        entries = np.ix_(block.rows, block.columns)
        known = covered[entries].mean(axis=1) @ block.gene_columns["weight"]
        # A weight grows faster than the length of its order, so the overlap counts 1.5 times.
        if block.scores["surprise"] - 1.5 * known > least:
            covered[entries] = True
            kept.append(block)
    return kept


def _with_drawn_gaps(values: Floats, run: Run) -> Floats:
    """Each gap gets a random one of its gene's values. Equal values would fit every order."""
    rows, columns = np.nonzero(gaps := np.isnan(values))
    drawn = run.rng.integers(np.sum(~gaps, axis=1).clip(1)[rows])
    complete = values.copy()
    complete[rows, columns] = np.sort(values)[rows, drawn]
    return complete


def _paired(orders: Ints, ranks: Ints, run: Run) -> tuple[Ints, Ints]:
    """Each gene's best partner among some random genes, and the length of their common order."""
    from biquarry_plugins.classic.order_preserving.kernels import best_partners

    ring = run.rng.permutation(len(orders))
    count = min(32 * int(np.clip(_PAIR_ENTRIES // (32 * orders.size), 1, 7)), len(ring) - 1)
    orders, ranks = orders[ring], ranks[np.append(ring, ring[:count])].T.copy()
    found = np.zeros((len(ring), 2), np.int64)
    run.each(
        lambda part: best_partners(orders, ranks, part.start, count, found[part]),
        len(ring),
        64,
        "Pairing genes",
    )
    partners, lengths = found[ring.argsort()].T
    return ring[partners], lengths


class _Search:
    def __init__(self, miner: OrderPreserving, values: Floats, run: Run) -> None:
        self.miner = miner
        self.values = standardised(_with_drawn_gaps(values, run)).astype(np.float32)
        self.surprises: list[float] = []  # of every pattern that was grown, however poor

    @cached_property
    def transposed(self) -> Floats:
        return self.values.T.copy()

    @cached_property
    def surprisal(self) -> Floats:
        """For each length, about -log of the chance that so many values are in order."""
        steps = np.arange(1, self.values.shape[1] + 1)
        return np.append(
            0, -np.cumsum(np.log(np.minimum(1 / steps + 0.25 * self.miner.tolerance, 1)))
        )

    def patterns(self, run: Run) -> list[Bicluster]:
        """Each gene is paired with the best of some random partners. The best pairs go first."""
        from biquarry_plugins.classic.order_preserving.kernels import common_order

        n_genes, n_conditions = self.values.shape
        orders = np.argsort(self.values).astype(np.int32)
        ranks = np.argsort(orders).astype(np.int32)
        partners, lengths = _paired(orders, ranks, run)

        def grown(gene: int) -> Bicluster | None:
            if not (block := self._grown(common_order(orders[gene], ranks[partners[gene]]))):
                return None
            self.surprises.append(block.scores["surprise"])
            return block if block.scores["surprise"] > 0 else None

        most = np.clip(_SEED_ENTRIES // (n_genes * n_conditions**0.5), _FEWEST_SEEDS, _MOST_SEEDS)
        seeds = np.argsort(-lengths, kind="stable")
        return grow_uncovered(seeds, grown, attrgetter("rows"), run, int(most))

    def _grown(self, order: Ints) -> Bicluster | None:
        from biquarry_plugins.classic.order_preserving.kernels import best_order, chain_lengths

        miner, (n_genes, n_conditions) = self.miner, self.values.shape
        tolerance, best, best_gain = miner.tolerance, None, -math.inf
        for turn in range(_ROUNDS):
            lengths, signs = chain_lengths(self.transposed, order, tolerance)
            ways = [log_choices(len(order), n) for n in range(len(order) + 1)]
            gains = self.surprisal[: len(order) + 1] - ways - math.log(2)  # by length
            fits = np.arange(len(gains)) >= miner.consistency * len(order)
            rows = np.flatnonzero((fits & (gains > 0.5 * math.log(n_genes))).take(lengths))
            weights = gains[lengths[rows]]
            cost = log_choices(n_genes, len(rows)) + len(order) * math.log(n_conditions)
            gain = weights.sum() - cost
            if len(rows) >= miner.min_genes and gain > best_gain:
                way = -1 if signs[rows].sum() < 0 else 1  # most genes count as rising
                columns = {"sign": way * signs[rows].astype(int), "weight": weights}
                places = {"rank": np.arange(len(order))[::way]}
                best, best_gain = Bicluster(rows, order, {"surprise": gain}, columns, places), gain
            elif turn >= 3:
                break
            # The order is fitted to a sample of the members or, if they are few, the best genes.
            rows = (
                rows[:: len(rows) // _VOTERS + 1] if len(rows) >= _CORE else highest(lengths, _CORE)
            )
            order = best_order(self.values[rows] * signs[rows, None], order, tolerance)
            if len(order) < miner.min_conditions:
                break
        return best
