"""Patterns that were made elsewhere, as a result."""

from collections.abc import Iterable

from biquarry.api.mine import run_miner
from biquarry.api.preparation import AS_THEY_ARE
from biquarry.model.dataset import Dataset
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Result
from biquarry.model.run import Run
from biquarry.plugin.interfaces import Miner, Needs


def result_of(patterns: Iterable[Pattern], data: Dataset) -> Result:
    """It is recorded as the work of the miner `external`, on the values as they are."""
    placed = (
        patterns.over(data.genes, data.conditions)
        if isinstance(patterns, PatternSet)
        else PatternSet.of(patterns, data.genes, data.conditions)
    )

    class Given(Miner):
        name, needs, repeatable = "external", Needs.MIXED | Needs.SPARSE, False

        def mine(self, data: Dataset, run: Run) -> PatternSet:
            return placed

    return run_miner(data, Given(), Run(), AS_THEY_ARE)
