"""Cutting a dataset into levels, outside any miner."""

from typing import Any

from biquarry.api import log
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import PreparationOptions, fit
from biquarry.model.dataset import Dataset
from biquarry.model.levels import Levels
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Discretizer, Needs


def discretize(
    data: Dataset, discretizer: Discretizer | str, **preparing: Any
) -> tuple[Levels, Dataset]:
    """The levels that a miner of centred values would get.

    Parameters
    ----------
    data : Dataset
        As read.
    discretizer : Discretizer or str
    **preparing
        `transform`, `top_genes`, `scale` and `adjust_for`, as for `mine`.

    Returns
    -------
    levels : Levels
    prepared : Dataset
        The data that the levels belong to.

    Examples
    --------
    >>> data = bq.Dataset([[-2.5, 0.1, 2.4]], ["a"], ["x", "y", "z"])
    >>> levels, prepared = bq.discretize(data, "zscore")
    >>> levels.to_frame(prepared).loc["a"].tolist()
    ['low', '', 'high']
    """
    discretizer, options = as_plugin(Discretizer, discretizer), PreparationOptions.of(**preparing)
    prepared, preparation = fit(data, Needs.CENTRED | discretizer.requirements(), options)
    log.info(preparation.record["summary"])
    with blaming(discretizer):
        return discretizer.discretize(prepared), prepared
