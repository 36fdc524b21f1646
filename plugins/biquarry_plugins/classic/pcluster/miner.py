"""pClusters (Yoon, Nardini, Benini and De Micheli 2005): blocks that are additive within delta.

For every two genes g and h and every two conditions a and b of a block,

    |(x[g, a] - x[g, b]) - (x[h, a] - x[h, b])| <= delta.
"""

from functools import partial
from operator import attrgetter
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, InputError, Run
from biquarry.kit import (
    Bicluster,
    BoundOrAuto,
    EnumeratingMiner,
    Floats,
    best_distinct,
    collect,
    grow_uncovered,
    typical_spread,
)

Size = Annotated[int, Field(ge=2)] | Literal["auto"]
_SMALL_MATRIX, _SMALL_SEARCH = 2000, 20_000  # entries, and nodes
_SEED_ENTRIES = 2e9  # seeds x entries of the matrix


class PCluster(EnumeratingMiner):
    """Maximal blocks in which any two genes differ by the same amount, within delta, throughout.

    No pattern has a missing entry. keep=all is keep=maximal.
    """

    name = "pcluster"
    paper = "Yoon, Nardini, Benini and De Micheli 2005"
    departures = (
        "It uses no decision diagrams. search=grow, for large data, finds only some blocks."
    )

    delta: BoundOrAuto = Field(
        default="auto", description="The tolerance. auto: half a typical gene's standard deviation."
    )
    min_genes: Size = Field(default="auto", description="The fewest genes. auto: 2 to 10, by size.")
    min_conditions: Size = Field(default="auto", description="The fewest conditions, likewise.")
    search: Literal["auto", "grow", "exhaustive"] = Field(
        default="auto",
        description="exhaustive lists every block. grow finds a large one from each gene that is "
        "in none yet. auto grows for keep=top, unless the search is small.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        spreads, unit = typical_spread(data.values)
        delta = unit / 2 if self.delta == "auto" else self.delta
        genes, conditions = (
            int(np.clip(n // 8, 2, most)) if size == "auto" else size
            for size, n, most in zip(
                (self.min_genes, self.min_conditions), data.values.shape, (10, 6), strict=True
            )
        )
        # Decimals that differ by just delta must fit, however their binary forms round.
        bounds = delta + 1e-9 * unit, genes, conditions
        missing = np.isnan(data.values)
        values = np.where(missing, 0, data.values)
        found, search = None, "exhaustive"
        may_grow = self.search == "auto" and self.keep == "top"
        if self.search != "grow" and not (may_grow and values.size > _SMALL_MATRIX):
            found = _all_blocks(
                values, missing, bounds, _SMALL_SEARCH if may_grow else self.max_patterns, run
            )
            if found is None and not may_grow:
                raise InputError(
                    "There are too many blocks to list. Lower delta, raise min_genes, "
                    "or use search=grow."
                )
        if found is None:
            found = _grown_blocks(values, missing, spreads, bounds, run)
            search = "grow"
        distinct = {(block.rows.tobytes(), block.columns.tobytes()): block for block in found}
        patterns = collect(distinct.values(), data)
        areas = patterns.n_genes * patterns.n_conditions
        if self.keep == "top":
            patterns = best_distinct(patterns, areas, self.limit, self.max_overlap)
        resolved = {
            "delta": delta,
            "min_genes": genes,
            "min_conditions": conditions,
            "search": search,
        }
        why = f"No block of {genes} x {conditions} is additive within {delta:.3g}."
        return Findings(patterns, resolved=resolved, if_empty=why)


def _all_blocks(
    values: Floats, missing: np.ndarray, bounds: tuple[float, int, int], budget: int, run: Run
) -> list[Bicluster] | None:
    """None if the search has more nodes than `budget`, or a node too many children."""
    from biquarry_plugins.classic.pcluster.kernels import expand

    found, transposed, seen = [], values.T.copy(), ~missing.T
    every = np.arange(len(transposed))
    stack = [(np.flatnonzero(seen[c]), every[c : c + 1], every[c + 1 :], every[:c]) for c in every]
    while stack:
        budget -= len(stack[-1][2]) * len(stack[-1][0]) // 1000 + 1  # a large node counts for more
        if budget < 0:
            return None
        try:
            rows, columns, is_maximal, children = expand(transposed, seen, *stack.pop(), *bounds)
        except OverflowError:
            return None
        budget -= len(children)
        if is_maximal:
            found.append(Bicluster(rows, np.sort(columns)))
        stack += children
    return found


def _grown_blocks(
    values: Floats, missing: np.ndarray, spreads: Floats, bounds: tuple[float, int, int], run: Run
) -> list[Bicluster]:
    from biquarry_plugins.classic.pcluster.kernels import grow

    def block(grow_from: partial[tuple[np.ndarray, np.ndarray]], seed: int) -> Bicluster | None:
        rows, columns = grow_from(seed)
        return Bicluster(rows, columns) if len(rows) >= bounds[1] else None

    growing = partial(block, partial(grow, values, values.T.copy(), ~missing.T, *bounds))
    seeds = np.argsort(-spreads, kind="stable")
    most = max(int(_SEED_ENTRIES // values.size), 500)
    return grow_uncovered(seeds, growing, attrgetter("rows"), run, most)
