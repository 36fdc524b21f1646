"""Cutting a dataset into levels, outside any miner."""

from biquarry.api import log
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import fit
from biquarry.model.dataset import Dataset
from biquarry.model.levels import Levels
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Discretizer, Needs


def discretize(
    data: Dataset, discretizer: Discretizer | str, *, transform: str = "auto"
) -> tuple[Levels, Dataset]:
    """The levels that a miner of centred values would get, and the prepared data they belong to."""
    discretizer = as_plugin(Discretizer, discretizer)
    prepared, preparation = fit(data, Needs.CENTRED | discretizer.requirements(), transform)
    log.info(preparation.record["summary"])
    with blaming(discretizer):
        return discretizer.discretize(prepared), prepared
