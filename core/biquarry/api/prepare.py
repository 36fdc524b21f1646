"""Preparing data without mining them."""

from collections.abc import Sequence

from biquarry.api.preparation import PreparationOptions, fit
from biquarry.api.preparation.options import GivenScale, Steps
from biquarry.api.read import as_dataset
from biquarry.model.dataset import Dataset
from biquarry.plugin.interfaces import Needs


def prepare(
    data: Dataset,
    needs: Needs = Needs.NOTHING,
    *,
    transform: Steps = "auto",
    top_genes: int | None = None,
    scale: GivenScale = "auto",
    adjust_for: Sequence[str] | None = None,
) -> Dataset:
    """The data as a miner with these needs would get them, fitted to these samples.

    Parameters
    ----------
    data : Dataset
        As read.
    needs : Needs
        Such as `Needs.CENTRED`.
    transform, top_genes, scale, adjust_for
        As for `mine`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> bq.prepare(bq.Dataset([[1, 8]], ["a"], ["x", "y"]), transform="log2").values
    array([[0., 3.]])
    """
    options = PreparationOptions.of(
        transform=transform, top_genes=top_genes, scale=scale, adjust_for=adjust_for
    )
    return fit(as_dataset(data), needs, options)[0]
