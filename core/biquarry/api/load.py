"""Getting a stored result."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from biquarry.api import log
from biquarry.api.preparation import preparation_of
from biquarry.api.read import as_dataset, read_input
from biquarry.io import store
from biquarry.model.activity import Activities, NotStored, PreparedValues
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Result


def load(folder: str | PathLike[str]) -> Result:
    """Read a stored result, of this version or an earlier one.

    Parameters
    ----------
    folder : path
        One that `Result.save`, `biquarry mine` or an experiment wrote.

    Returns
    -------
    Result
        Format 1 holds no activity, so for that its input is read again when it is asked for.

    Examples
    --------
    >>> result = bq.mine(bq.source("planted").load(bq.Run()), "random")
    >>> result.save("saved")
    >>> bq.load("saved").activity.equals(result.activity)
    True
    """
    result = store.unpack(store.read_packed(Path(folder)))
    if isinstance(result.activity_source, NotStored):
        return replace(result, activity_source=_FromInput(result))
    return result


def with_its_data(result: Result, data: Dataset) -> tuple[Result, Dataset]:
    """The result with its activity, and the prepared data. Data of another hash are refused."""
    prepared = preparation_of(result).replay(as_dataset(data), result.provenance["input"]["hash"])
    if isinstance(result.activity_source, NotStored | _FromInput):
        result = replace(result, activity_source=PreparedValues.of(prepared))
    return result, prepared


@dataclass(frozen=True)
class _FromInput:
    """Computes the activities of a result of format 1 from the input that it names."""

    result: Result

    def activities(self, patterns: PatternSet) -> Activities:
        try:
            completed, _ = with_its_data(self.result, read_input(self.result))
        except InputError as reason:
            log.warning(f"The result has no activities, nor correlations with them. {reason}")
            return NotStored().activities(patterns)
        return completed.activity_source.activities(patterns)
