"""What a miner would get from a dataset, in words."""

from collections.abc import Iterator

from biquarry.api.preparation import PreparationOptions, fit
from biquarry.model.dataset import Dataset
from biquarry.model.errors import NotApplicable
from biquarry.plugin.interfaces import Miner


def facts(data: Dataset, miner: Miner, options: PreparationOptions) -> Iterator[tuple[str, str]]:
    """What was read, topic by topic, and what the miner would get."""
    yield from data.facts()
    try:
        prepared, preparation = fit(data, miner.requirements(), options)
    except NotApplicable as reason:
        yield "Preparation", f"{miner.name} does not apply. {reason}"
    else:
        yield "Preparation", preparation.record["summary"]
        yield from (("Warning", warning) for warning in preparation.record["warnings"])
        yield "Prepared", f"{dict(prepared.facts())['Matrix']}, for {miner.name}"
