"""The `auto` miner: values = covariates + the sum over patterns of weights x activity + noise.

The weights are sparse. In a module each gene has noise of its own, and in a tight block the
activity is sparse too and the noise small. docs/auto.md explains the method.
"""

import heapq

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Result, Run
from biquarry.kit import (
    COMMON_SCORES,
    Floats,
    Listed,
    Threshold,
    chance_threshold,
    collect,
    single_threaded,
    standardised,
)
from biquarry_plugins.auto.blocks.fit import Fit
from biquarry_plugins.auto.blocks.search import BlockSearch, may_hold_blocks
from biquarry_plugins.auto.cells.programs import activities_of, holds_cells, programs
from biquarry_plugins.auto.factor import Factor
from biquarry_plugins.auto.modules.members import MIN_GENES
from biquarry_plugins.auto.modules.search import Search
from biquarry_plugins.auto.selection import distinct, technical_last

_MIN_CONDITIONS = 4
_BLOCK_ROUNDS = 2  # a small block may show as a module only once its neighbours are set aside
_NULL_GENES = 3000  # a smaller matrix is permuted several times, to give as many candidates


class Auto(Miner):
    """Gene modules of every size, and tight blocks, as many as beat permuted data.

    It fits one sparse factor model, in which patterns compete to explain the data. The score
    `surprise` is the log likelihood ratio against the background, less the cost of choosing the
    genes, and `stability` is how well a pattern comes back from a part of the data.
    """

    name = "auto"
    meanings = COMMON_SCORES | {
        "stability": "How well it comes back from a part of the samples or genes, from 0 to 1.",
        "model": "Its kind: level is on or off, coexpression is graded, and program is for cells.",
        "found_by": "The searches that proposed it.",
        "follows": "A likely technical cause: depth, missing values or repeated genes.",
    }
    needs = Needs.CENTRED | Needs.RAW | Needs.SPARSE
    slow_imports = ("scipy.special",)

    members: Listed[Miner] | None = Field(
        default=None,
        description="Miners that propose tight blocks. They never see the labels. By default "
        "seed-based and order-preserving, if the matrix is small and its background independent.",
    )
    limit: int = Field(default=100, ge=1, description="The most patterns.")
    max_overlap: float = Field(
        default=0.5, ge=0, le=1, description="The share of the larger's entries that two may share."
    )
    max_genes: int | None = Field(
        default=None,
        ge=MIN_GENES,
        description="Report only so many of a pattern's strongest genes.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        if len(data.genes) < MIN_GENES or len(data.conditions) < _MIN_CONDITIONS:
            why = f"A pattern takes {MIN_GENES} genes and {_MIN_CONDITIONS} conditions."
            return Findings([], if_empty=why)
        if holds_cells(data):
            return self._mine_cells(data, run)
        data = data.take(data.genes.argsort())  # so that the order of the rows changes nothing
        with single_threaded():
            threshold = _threshold(data, run)
            factors, notes = self._factors(data, threshold, run)
            factors = distinct(factors, data.values, self.limit, self.max_overlap)
            factors = technical_last(factors, data)
        if n_technical := sum(bool(factor.follows) for factor in factors):
            notes.append(
                f"Patterns that follow depth, gaps or repeated genes come last: {n_technical}."
            )
        notes += [f"A module needs a surprise above {threshold}."] * bool(factors)
        if len(factors) == self.limit:
            notes.append(f"These are the best {self.limit} patterns. For more, raise -p limit.")
        patterns = collect((factor.as_bicluster(self.max_genes) for factor in factors), data)
        why = f"Nothing stood out: no pattern has a surprise above {threshold}."
        return Findings(patterns, notes=notes, if_empty=why)

    def _mine_cells(self, data: Dataset, run: Run) -> Findings:
        with single_threaded():
            found, loadings, activities = programs(data, run)
            numbers = [*found][: self.limit]
            if not numbers:
                return Findings(
                    [], if_empty="Nothing stood out: no genes move together beyond depth."
                )
            activity = pd.DataFrame(activities[:, numbers], data.conditions)
        patterns = collect((found[n].as_bicluster(self.max_genes) for n in numbers), data)
        tables = {"loadings": loadings, "factors": pd.DataFrame({"factor": numbers})}
        return Findings(patterns, tables, activity=activity)

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        if not result.has_own_activity:
            return super().score_samples(result, data)
        numbers = result.tables["factors"]["factor"].to_numpy()[: len(result.patterns)]
        with single_threaded():
            activities = activities_of(result.tables["loadings"], data)
        return pd.DataFrame(activities[:, numbers], data.conditions)

    def _factors(
        self, data: Dataset, threshold: Threshold, run: Run
    ) -> tuple[list[Factor], list[str]]:
        """The tight blocks and the modules, best first, and what the members said."""
        search = Search(data.values, run, _n_adjusted(data))
        modules = self._modules(search, data.values, threshold, run)
        if self.members is None and not may_hold_blocks(data, search.profiles, modules):
            return modules, []
        block_search, blocks = BlockSearch(data, search.axes, self.members, run), list[Fit]()
        for _ in range(_BLOCK_ROUNDS):
            before, blocks = blocks, block_search.blocks(modules)
            if [fit.surprise for fit in blocks] == [fit.surprise for fit in before]:
                break
            # Modules are sought in what the blocks leave, or they would be their echoes.
            left = np.array(data.values)
            for fit in blocks:
                left[np.ix_(fit.rows, fit.columns)] = np.nan
            modules = self._modules(Search(left, run, _n_adjusted(data)), left, threshold, run)
        tight = sorted(map(block_search.factor, blocks), key=lambda factor: -factor.merit)
        return [*heapq.merge(tight, modules, key=lambda f: -f.surprise)], block_search.notes

    def _modules(
        self, search: Search, values: Floats, threshold: Threshold, run: Run
    ) -> list[Factor]:
        scored = search.modules(threshold, 2 * self.limit, run)
        factors = (Factor.of_module(each, values) for each in scored)
        large = (f for f in factors if len(f.rows) >= MIN_GENES and len(f.columns) > 1)
        return sorted(large, key=lambda factor: -factor.merit)


def _n_adjusted(data: Dataset) -> int:
    """The degrees of freedom that the columns of adjust_for have taken."""
    if not len(data.design.columns):
        return 0
    terms = pd.get_dummies(data.design, dtype=float).to_numpy().T
    return int(np.linalg.matrix_rank(standardised(terms), rtol=1e-10))


def _threshold(data: Dataset, run: Run) -> Threshold:
    threshold = chance_threshold(
        lambda permuted: Search(permuted, run, _n_adjusted(data)).surprises,
        data.values,
        run,
        strata=data.strata,
        error_rate=0.02,
        n_searches=int(np.clip(_NULL_GENES // len(data.genes), 1, 10)),
    )
    return threshold._replace(score=max(threshold.score, 0))
